// Stands behind two kinds of the program's own signal handlers, after which the default action comes
// back by a way that no library can wrap.
//
// - The kernel restores it as it calls a handler with SA_RESETHAND. We take its place again at once.
// - When a SIGABRT handler returns, as the CLR's does, `abort` restores it and raises the signal again.
//   `assert` and `malloc` end in the same way. So the last moment to drain is as the handler returns.
#pragma once

#include <signal.h>

namespace collector {

// If `action` has such a handler, turns it into ours, which calls it. Says whether it did.
bool wrap_handler(int number, struct sigaction& action);

// If `action` is such a wrapper, turns it back into what the program installed.
void unwrap_handler(int number, struct sigaction& action);

}  // namespace collector
