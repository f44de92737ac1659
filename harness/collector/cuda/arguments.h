#pragma once

#include <cupti.h>

namespace collector::cuda {

// The id of the arguments of a driver's launch call that has just returned, or 0 if they are not known.
uint32_t record_arguments(const CUpti_CallbackData& launch, bool accepted);
uint32_t record_arguments(CUfunction function, void** pointers, void** extra, const char* name, bool accepted);

}  // namespace collector::cuda
