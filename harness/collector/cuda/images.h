// Digests of what the driver loads as a module: PTX, a cubin or a fat binary.
#pragma once

#include <cstdint>

namespace collector::cuda {

// The driver must have accepted the image, since nothing else says where it ends.
uint64_t digest_of_image(const void* image);
uint64_t digest_of_file(const char* path);

}  // namespace collector::cuda
