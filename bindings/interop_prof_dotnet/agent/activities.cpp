#include "activities.h"

#include <atomic>
#include <cstdlib>
#include <string_view>
#include <thread>

#include "agent.h"
#include "guest.h"
#include "managed.h"
#include "profiling_api.h"

namespace dotnet {
namespace {

constexpr std::u16string_view kLibrary = u"System.Diagnostics.DiagnosticSource.dll";
constexpr uint64_t kPatience = 3 * collector::kSecond;

std::atomic<bool> noticed{false}, subscribed{false};

bool is_the_library(uintptr_t module) {
  char16_t path[4096];
  uint32_t size = 0;  // It counts the NUL.
  if (call(info, kGetModuleInfo, module, nullptr, uint32_t(std::size(path)), &size, path, nullptr) != kOk) return false;
  return size > kLibrary.size() && size <= std::size(path) &&
         std::u16string_view(path + size - 1 - kLibrary.size(), kLibrary.size()) == kLibrary;
}

void subscribe(const InteropProfCollector* collector) {
  collector::quietly([&] {
    if (load_managed_part().empty()) await_activities(*collector, getenv("INTEROP_PROF_ACTIVITIES"));
  });
  subscribed = true;
}

}  // namespace

void notice_module(uintptr_t module) {
  if (noticed || !is_the_library(module) || noticed.exchange(true)) return;
  auto* get = reinterpret_cast<decltype(&interop_prof_collector)>(dlsym(RTLD_DEFAULT, "interop_prof_collector"));
  if (!get) return void(dlerror());
  std::thread(subscribe, get()).detach();
  for (uint64_t deadline = collector::now() + kPatience; !subscribed && collector::now() < deadline;)
    collector::sleep_for(collector::kMillisecond / 10);
}

}  // namespace dotnet
