// Records each compilation by NVRTC, of which CUPTI knows nothing.
#pragma once

namespace collector::cuda {

// Whether we stand in front of the function of this name.
bool is_nvrtc_function(const char* name);

// What `caller` gets from dlsym, which found `function`. If that is the one that we export, it must not make the
// program think that NVRTC is loaded.
void* watched_nvrtc_function(const char* name, void* function, const void* caller);

}  // namespace collector::cuda
