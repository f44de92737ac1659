#pragma once

#include "opencl/dispatch.h"

namespace collector::opencl {

// The id of the arguments that a kernel has now, then its global offset if that is not zero. A null kernel
// has none. 0 without --capture-args.
uint32_t record_arguments(cl_kernel kernel, cl_uint dimensions = 0, const size_t* offset = nullptr);

}  // namespace collector::opencl
