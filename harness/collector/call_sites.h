#pragma once

#include <cstdint>

namespace collector {

// Loads the agent of this process's runtime, if it has one. Called as each GPU API starts.
void start_agent();

// The id of the calling thread's managed stack, or 0.
uint32_t current_stack();

}  // namespace collector
