#pragma once

namespace collector::opencl {

// Whether an address is in memory from clSVMAlloc.
bool is_shared_virtual(const void* address);

}  // namespace collector::opencl
