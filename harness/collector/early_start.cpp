// interop_prof/hosting.py calls the exported functions.
#include "early_start.h"

#include <cstring>

#include "agents.h"
#include "guest.h"

namespace collector {
namespace {

char awaited[64];
int (*start_runtime)(void*, void*, void*);

}  // namespace

bool starts_runtime(const char* name) { return *awaited && name && strcmp(name, awaited) == 0; }

void* watched_runtime_start(void* function) {
  if (!function) return nullptr;
  *awaited = '\0';
  start_runtime = reinterpret_cast<decltype(start_runtime)>(function);
  return reinterpret_cast<void*>(+[](void* first, void* second, void* third) {
    int status = start_runtime(first, second, third);
    if (status == 0) quietly(start_agent_early);
    return status;
  });
}

}  // namespace collector

using namespace collector;

// The host has done its own work, and what follows is the runtime's. `function` may be null. If not, the runtime's
// launcher will look it up and call it, with up to three pointers, and it returns 0 once the runtime has started.
EXPORTED void interop_prof_host_is_ready(const char* function) {
  note_host_ready();
  if (function) strncpy(awaited, function, sizeof awaited - 1);
}

EXPORTED void interop_prof_runtime_has_started() { quietly(start_agent_early); }
