// What the kernel knows of this process's threads. Asking disturbs none of them.
#pragma once

#include <cstdint>

namespace collector {

// In nanoseconds. Thread 0 is the calling one.
uint64_t processor_time(uint32_t thread);

// False where those times move only with a coarse tick, as under gVisor.
bool processor_clocks_are_exact();

unsigned usable_cores();

// On a processor, or ready for one.
bool is_running(uint32_t thread);

// Asks for short time slices for the calling thread, so that it wakes on time on a busy machine. Otherwise a sampler
// would tend to wake just as the program goes to sleep. Linux grants that from 6.12 on.
void ask_to_wake_promptly();

}  // namespace collector
