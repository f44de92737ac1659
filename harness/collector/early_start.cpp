// interop_prof/hosting.py calls the exported functions.
#include "early_start.h"

#include <atomic>
#include <cstring>

#include "agents.h"
#include "guest.h"
#include "settings.h"

namespace collector {
namespace {

std::atomic<void*> starter{nullptr};

int start_runtime(void* first, void* second, void* third) {
  int status = reinterpret_cast<decltype(&start_runtime)>(starter.load())(first, second, third);
  if (status == 0) quietly([&] { meet_runtime(second); });
  return status;
}

}  // namespace

bool starts_runtime(const char* name) {
  const char* listed = settings().starters;
  const char* found = name && *name ? strstr(listed, name) : nullptr;
  return found && found != listed && found[-1] == ',' && found[strlen(name)] == ',';
}

// Only the first runtime of a process is watched.
void* watched_runtime_start(void* function) {
  void* known = nullptr;
  bool is_watched = function && (starter.compare_exchange_strong(known, function) || known == function);
  return is_watched ? reinterpret_cast<void*>(start_runtime) : function;
}

}  // namespace collector

using namespace collector;

// The host has done its own work, and what follows is the runtime's.
EXPORTED void interop_prof_host_is_ready() { note_host_ready(); }

// For a runtime that has no starter to watch.
EXPORTED void interop_prof_runtime_has_started() { quietly(start_agent_early); }
