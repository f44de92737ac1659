// Meets a runtime as it starts, before the first GPU call, so that start-up has ranges and samples too.
#pragma once

namespace collector {

// Whether a launcher looks up this function to start a runtime. `Agent.starter` in runtimes.py names them.
bool starts_runtime(const char* name);

// What the launcher gets from dlsym in place of that function.
void* watched_runtime_start(void* function);

}  // namespace collector
