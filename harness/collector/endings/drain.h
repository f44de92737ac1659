// The last thing that happens before a process ends: waiting for the work that it has queued.
#pragma once

#include "writer.h"

namespace collector {

// Holds back new work from other threads, and waits for the timings of what is queued, up to the exit
// wait. It may be called again, and is safe in a signal handler.
void drain();

// Whether this thread has drained, and so is on its way through exit handlers.
bool this_thread_is_ending();

// Marks the thread as submitting work. While another thread ends the process, it waits here instead:
// work submitted after the drain would be counted and never timed.
void pass_gate(Writer& writer);

}  // namespace collector
