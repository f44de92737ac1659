// Decides when to sample host code, and which threads. A runtime's agent lists them and walks their stacks.
#pragma once

#include "agent.h"

namespace collector {

// Samples on the calling thread, until the process or its runtime ends.
void sample(const InteropProfSampler* runtime);

}  // namespace collector
