#pragma once

#include "opencl/dispatch.h"

namespace collector::opencl {

// The id of the arguments that a kernel has now. 0 without --capture-args.
uint32_t record_arguments(cl_kernel kernel);

}  // namespace collector::opencl
