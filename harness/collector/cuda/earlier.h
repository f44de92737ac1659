// What CUPTI tells only those who were there at the time. These ask a driver that has started already.
#pragma once

#include <cupti.h>

namespace collector::cuda {

void record_devices();

// Asks for migrations, if the process has managed memory already.
void watch_earlier_migrations();
// Before a call that submits work. CUPTI reports no migration until it has seen a managed allocation, so this makes
// one in each context. Its byte is never touched, and never freed, because that would wait for the device.
void prime_migrations(const CUpti_CallbackData& call);
// Whether this thread is making that allocation, which is not the program's.
bool is_priming();

}  // namespace collector::cuda
