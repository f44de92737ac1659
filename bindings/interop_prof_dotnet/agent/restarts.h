// Keeps a suspension from interrupting a system call.
//
// The runtime signals each thread that is in managed code. One that leaves for native code just then can be in
// nanosleep or poll by the time that the signal arrives, and those fail with EINTR in spite of SA_RESTART.
#pragma once

namespace dotnet {

// Stands in front of the runtime's handler for that signal, and resumes such a call.
void restart_interrupted_calls();

}  // namespace dotnet
