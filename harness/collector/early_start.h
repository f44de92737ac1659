// Lets a host start the agent before the first GPU call, so that start-up has samples too.
#pragma once

namespace collector {

// Whether a host has asked for that to happen when the function of this name returns.
bool starts_runtime(const char* name);

// What the host's launcher gets from dlsym in place of that function.
void* watched_runtime_start(void* function);

}  // namespace collector
