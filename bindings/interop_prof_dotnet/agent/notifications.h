// What the CLR tells a profiler. This library is loaded as a notification-only one, of which there may
// be many beside a program's own, into every .NET process of a run. Until the agent starts, it only has
// the managed part loaded, to listen for activities.
#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#include "agent.h"

namespace dotnet {

// False if the runtime did not load the profiler, as with DOTNET_EnableDiagnostics=0.
bool notified();

void report_pauses(const InteropProfCollector& collector);

// Goes up before any code is freed.
uint64_t unloads();

// The runtime's own object for the calling thread, or null.
const void* runtime_thread();

// The runtime's id for a module, and how many that had this id before it were unloaded.
using ModuleLife = std::pair<uintptr_t, uint32_t>;
ModuleLife life_of(uintptr_t module);

// Goes up when a thread starts or ends.
uint64_t thread_changes();

// While the sampler holds one of these, the runtime's shutdown waits.
struct RuntimeInUse {
  RuntimeInUse();
  RuntimeInUse(const RuntimeInUse&) = delete;
  ~RuntimeInUse();
  bool too_late() const;
};

// The same for unloading. Code that `unloads` has counted by then may be gone already.
struct CodeInUse {
  CodeInUse();
  CodeInUse(const CodeInUse&) = delete;
  ~CodeInUse();
};

// When the latest suspension first held up a thread, or 0.
inline std::atomic<uint64_t> first_thread_stopped{0};

// Shutdown waits a moment for these too.
inline std::atomic<int> unnamed_stacks{0};
inline std::atomic<bool> is_naming{false};

}  // namespace dotnet
