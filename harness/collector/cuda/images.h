// Reads what the driver loads as a module: PTX, a cubin or a fat binary.
#pragma once

#include <cuda.h>

#include <string>

#include "records.h"

namespace collector::cuda {

// A library's fat binaries are huge, and most of their pages are otherwise never read.
constexpr size_t kMostRead = 1 << 20;

struct JitOptions {
  unsigned count;
  const CUjit_option* names;
  void* const* values;
};

// The digest of a module that the driver has loaded, with the options that change its code. PTX is kept too.
// Nothing says where an image ends, so one that the driver refused cannot be read.
uint64_t identify_image(const void* image, const JitOptions& options = {});
uint64_t identify_file(const char* path, const JitOptions& options = {});

// Empty if it cannot be read.
std::string start_of_file(const char* path, size_t most = kMostRead);

// Records what an image that the driver refused says of itself. True if it is no binary, and so may be PTX.
bool describe_image(const CallRecord& call, const char* image);

}  // namespace collector::cuda
