// Records each compilation by NVRTC, of which CUPTI knows nothing.
#pragma once

namespace collector::cuda {

// Whether we stand in front of the function of this name.
bool is_nvrtc_function(const char* name);

// What a program gets from dlsym in place of NVRTC's own `function`.
void* watched_nvrtc_function(const char* name, void* function);

}  // namespace collector::cuda
