// The buffers that CUPTI fills with records, and which records it puts there.
#pragma once

#include <cupti.h>

namespace collector::cuda {

CUptiResult start_activity(CUpti_SubscriberHandle subscriber);

// Whether CUPTI has any of our buffers.
bool buffers_are_out();

// For a replay, while no other thread can submit work. If kernels are timed during one, CUPTI 13.0 never
// finishes the record, and 13.5 reads 0 for every counter that patches the kernel.
void time_kernels(bool on);

}  // namespace collector::cuda
