// When to ask CUPTI for its buffers of timings.
#pragma once

#include "flusher.h"

namespace collector::cuda {

// Takes the buffers that a fault has stranded, if no healthy context could still complete a record.
void salvage_after_fault();

extern const Source kActivity;

}  // namespace collector::cuda
