// What happens as an OpenCL loader starts its drivers, before any layer can see it.
#pragma once

namespace collector::opencl {

// Told of the caller of each dlopen. A loader that opens a driver means that the program uses OpenCL.
void notice_loader(const void* caller);

// Whether some code belongs to an OpenCL driver that is known to install signal handlers.
bool is_in_driver(const void* address);

}  // namespace collector::opencl
