// What CUPTI tells only those who were there at the time. These ask a driver that has started already.
#pragma once

namespace collector::cuda {

void record_devices();

bool has_managed_memory();

// CUPTI reports no migration if it is asked before it has seen a context at work. So the asking waits for a submission.
void expect_migrations();
void after_submission();

}  // namespace collector::cuda
