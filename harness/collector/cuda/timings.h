#pragma once

#include "cuda/fields.h"
#include "writer.h"

namespace collector::cuda {

// Writes one of CUPTI's records to the spool.
void record_activity(Writer& writer, const Activity& activity);

// Called at each ProfilerStop: work from later calls is outside the capture range, until it opens again.
void end_capture_range(uint32_t correlation);

}  // namespace collector::cuda
