#include "activities.h"

#include <dlfcn.h>

#include <cstdlib>

#include "agent.h"

namespace dotnet {

// Flow.cs has the same.
struct RangeFunctions {
  decltype(InteropProfCollector::open_range) open;
  void (*close)(uint64_t), (*enter)(uint64_t), (*leave)(uint64_t);
};

// The runtime loads this library as a profiler, long before the collector starts it as an agent.
void await_activities(AwaitLibrary* await_library) {
  auto* get = reinterpret_cast<decltype(&interop_prof_collector)>(dlsym(RTLD_DEFAULT, "interop_prof_collector"));
  if (!get) return void(dlerror());
  RangeFunctions functions{get()->open_range, get()->close_range, get()->enter_range, get()->leave_range};
  const char* sources = getenv("INTEROP_PROF_ACTIVITIES");
  await_library(&functions, sources && *sources ? sources : nullptr);
}

}  // namespace dotnet
