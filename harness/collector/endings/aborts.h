// Drains when `abort` ends a program that handles SIGABRT, as the CLR does.
//
// When such a handler returns, the C library restores the default action and raises the signal again,
// through calls that no library can wrap. `assert` and `malloc` reach `abort` in the same way. So the
// last moment to drain is as the handler returns.
#pragma once

#include <signal.h>

namespace collector {

// If `action` has a handler of the program's, turns it into one that calls that handler and then drains.
// Says whether it did. Only the handler that was wrapped last is remembered.
bool wrap_abort_handler(struct sigaction& action);

// If `action` is such a wrapper, turns it back into what the program installed.
void unwrap_abort_handler(struct sigaction& action);

}  // namespace collector
