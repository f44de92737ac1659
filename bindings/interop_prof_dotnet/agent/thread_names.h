// The names of managed threads. The runtime reports each as it is set, which may be before the thread has started.
#pragma once

#include <cstdint>
#include <string_view>

#include "agent.h"

namespace dotnet {

// `thread` is the runtime's id. An empty name forgets it.
void keep_thread_name(uintptr_t thread, std::u16string_view name);

// Hands the collector the thread's name, unless it has that one already. `id` is the kernel's.
void report_thread_name(const InteropProfCollector& collector, uintptr_t thread, uint32_t id);

}  // namespace dotnet
