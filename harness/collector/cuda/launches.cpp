#include "cuda/launches.h"

#include <map>
#include <mutex>
#include <string_view>

#include "cuda/libraries.h"
#include "guest.h"
#include "settings.h"

namespace collector::cuda {
namespace {

template <typename Configuration>
Launch launch(CUfunction function, const Configuration& c, void** pointers, void** extra) {
  return {function, c.hStream, {c.gridDimX, c.gridDimY, c.gridDimZ}, {c.blockDimX, c.blockDimY, c.blockDimZ},
          c.sharedMemBytes, pointers, extra, false};
}

// What the old-style calls have set. Only a replay needs it.
using Presets = std::map<CUfunction, Launch>;
std::mutex mutex;

Launch old_style(CUfunction function, unsigned width, unsigned height, CUstream stream) {
  std::lock_guard lock(mutex);
  const Launch& set = immortal<Presets>()[function];
  return {function, stream, {width, height, 1}, {set.block[0], set.block[1], set.block[2]}, set.shared, nullptr, nullptr, true};
}

}  // namespace

Launch read_launch(const CUpti_CallbackData& call) {
  std::string_view name = call.functionName;
  name = name.substr(0, name.rfind("_pt"));
  if (auto* p = static_cast<const cuLaunchKernel_params*>(call.functionParams); name == "cuLaunchKernel")
    return launch(p->f, *p, p->kernelParams, p->extra);
  if (auto* p = static_cast<const cuLaunchKernelEx_params*>(call.functionParams); name == "cuLaunchKernelEx")
    return launch(p->f, p->config ? *p->config : CUlaunchConfig{}, p->kernelParams, p->extra);
  if (auto* p = static_cast<const cuLaunchCooperativeKernel_params*>(call.functionParams);
      name == "cuLaunchCooperativeKernel")
    return launch(p->f, *p, p->kernelParams, nullptr);
  if (auto* p = static_cast<const cuLaunch_params*>(call.functionParams); name == "cuLaunch")
    return old_style(p->f, 1, 1, nullptr);
  if (auto* p = static_cast<const cuLaunchGrid_params*>(call.functionParams); name == "cuLaunchGrid")
    return old_style(p->f, p->grid_width, p->grid_height, nullptr);
  if (auto* p = static_cast<const cuLaunchGridAsync_params*>(call.functionParams); name == "cuLaunchGridAsync")
    return old_style(p->f, p->grid_width, p->grid_height, p->hStream);
  return {};
}

void set_block_shape(CUfunction function, unsigned x, unsigned y, unsigned z) {
  if (!settings().counters) return;
  std::lock_guard lock(mutex);
  unsigned* block = immortal<Presets>()[function].block;
  block[0] = x, block[1] = y, block[2] = z;
}

void set_shared_size(CUfunction function, unsigned bytes) {
  if (!settings().counters) return;
  std::lock_guard lock(mutex);
  immortal<Presets>()[function].shared = bytes;
}

}  // namespace collector::cuda
