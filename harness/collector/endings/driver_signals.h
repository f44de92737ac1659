// Keeps OpenCL drivers from taking the runtime's signals.
#pragma once

#include <signal.h>

namespace collector {

// PoCL and its LLVM replace the handlers of the JVM and the CLR as they start. With no profiler at all,
// Java's 7/0 then returns 7 and C#'s crashes. Given what a driver wants to install over `current`, this
// returns what to install instead, or null to leave things as they are.
const struct sigaction* arbitrate(int number, const struct sigaction& wanted, const struct sigaction& current);

}  // namespace collector
