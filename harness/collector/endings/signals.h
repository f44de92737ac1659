#pragma once

namespace collector {

// From now on, a signal that would end the process by its default action drains first.
void watch_signals();
// The same for one signal, whose action has just changed.
void watch_signal(int number);

// The CLR restores the default action of the signal that suspends its threads just before it aborts. A collection
// or a sample that sent one then would end the process in the middle of the drain, and with the wrong status.
// So from now on, a request for this signal's default action makes the process ignore it.
void note_internal_signal(int number);

// Called when a handler of a SIGABRT that the process raised itself has returned.
void drain_before_abort();

// While a fatal signal's drain goes on, the other threads still run. One that reaches `exit` waits here,
// so that the process ends by the signal, as it would have without us.
void yield_to_fatal_signal();

// Called as a thread leaves a driver, in case such a signal arrived while it was inside.
void raise_deferred_signal();

}  // namespace collector
