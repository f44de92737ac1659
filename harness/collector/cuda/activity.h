// The timings: CUPTI's activity buffers, and when to ask for them.
#pragma once

#include <cupti.h>

#include "flusher.h"

namespace collector::cuda {

CUptiResult start_activity();

// Takes the buffers that a fault has stranded, if no healthy context could still complete a record.
void salvage_after_fault();

extern const Source kActivity;

}  // namespace collector::cuda
