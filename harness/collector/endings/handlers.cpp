#include "endings/handlers.h"

#include <unistd.h>

#include <atomic>

#include "endings/signals.h"
#include "guest.h"

namespace collector {
namespace {

// The kernel passes all three arguments to a handler of either kind, and so does the wrapper.
struct {
  std::atomic<void (*)(int, siginfo_t*, void*)> handler;
  std::atomic<int> flags;
} programs[NSIG];

void wrapper(int number, siginfo_t* info, void* context) {
  bool aborting = number == SIGABRT && info->si_code == SI_TKILL && info->si_pid == getpid();
  if (programs[number].flags & SA_RESETHAND) quietly([&] { watch_signal(number); });
  programs[number].handler.load()(number, info, context);
  if (aborting) quietly(drain_before_abort);
}

}  // namespace

bool wrap_handler(int number, struct sigaction& action) {
  if (number != SIGABRT && !(action.sa_flags & SA_RESETHAND)) return false;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN || action.sa_sigaction == wrapper) return false;
  programs[number].handler = action.sa_sigaction;
  programs[number].flags = action.sa_flags;
  action.sa_sigaction = wrapper;
  action.sa_flags |= SA_SIGINFO;
  return true;
}

void unwrap_handler(int number, struct sigaction& action) {
  if (action.sa_sigaction != wrapper) return;
  action.sa_sigaction = programs[number].handler;
  action.sa_flags = programs[number].flags;
}

}  // namespace collector
