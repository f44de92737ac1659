// An extension's functions go straight to the driver, past every layer. Some of them enqueue work, such
// as a command buffer or Intel's USM copies, and the verdict has to say that it is missing. Bindings look
// up every function whether they use it or not, so only a call counts.
#include <array>
#include <mutex>
#include <utility>

#include "opencl/call.h"

namespace collector::opencl {
namespace {

// These take only integers and pointers, and fewer than 16. Passing on more than a function has is harmless.
using W = uintptr_t;
using Forwarder = W (*)(W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W);

struct Extension {
  Forwarder function;
  char name[64];
  std::atomic<bool> called;
};

constexpr size_t kMostExtensions = 32;
Extension extensions[kMostExtensions];
std::mutex mutex;

template <size_t Index, typename... Words>
W forward(Words... words) {
  Extension& extension = extensions[Index];
  if (!extension.called.exchange(true)) quietly([&] { record_event(Event::opencl_extension, 0, extension.name); });
  return extension.function(words...);
}

template <size_t... Index>
constexpr std::array<Forwarder, sizeof...(Index)> forwarders(std::index_sequence<Index...>) {
  return {static_cast<Forwarder>(forward<Index>)...};
}

bool enqueues_work(std::string_view name) {
  for (const char* harmless : {"Acquire", "Release", "Semaphore", "Advise", "Migrate"})
    if (name.find(harmless) != name.npos) return false;
  return name.substr(0, 9) == "clEnqueue";
}

void* watched(const char* name, void* function) {
  if (!function || !enqueues_work(name)) return function;
  std::lock_guard lock(mutex);
  for (size_t index = 0; index < kMostExtensions; ++index) {
    Extension& extension = extensions[index];
    if (extension.function && extension.function != reinterpret_cast<Forwarder>(function)) continue;
    extension.function = reinterpret_cast<Forwarder>(function);
    std::string_view(name).copy(extension.name, sizeof extension.name - 1);
    return reinterpret_cast<void*>(forwarders(std::make_index_sequence<kMostExtensions>())[index]);
  }
  return function;
}

}  // namespace

void intercept_extensions(Functions& layer) {
  layer.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id platform, const char* name) {
    return watched(name, next.clGetExtensionFunctionAddressForPlatform(platform, name));
  };
}

}  // namespace collector::opencl
