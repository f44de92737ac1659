// What we know of each command queue.
#pragma once

#include "opencl/dispatch.h"

namespace collector::opencl {

struct Queue {
  uint32_t id = 0, context = 0, device = 0;
  bool in_order = false;
  bool profiling_is_ours = false;  // The program did not ask for it, and must not see it.
};

// All zero for a queue that was made out of our sight, by an extension.
Queue queue_of(cl_command_queue queue);

// A driver may hold commands back until their queue is flushed.
void flush_queues();

}  // namespace collector::opencl
