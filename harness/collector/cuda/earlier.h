// What CUPTI tells only those who were there at the time. These ask a driver that has started already.
#pragma once

namespace collector::cuda {

void record_devices();

bool has_managed_memory();

}  // namespace collector::cuda
