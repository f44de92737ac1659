#include "endings/aborts.h"

#include <unistd.h>

#include <atomic>

#include "endings/signals.h"
#include "guest.h"

namespace collector {
namespace {

// The kernel passes all three arguments to a handler of either kind, and so does `on_abort`.
std::atomic<void (*)(int, siginfo_t*, void*)> programs_handler{nullptr};
std::atomic<bool> program_asked_for_info{false};

void on_abort(int number, siginfo_t* info, void* context) {
  bool raised_here = info->si_code == SI_TKILL && info->si_pid == getpid();
  programs_handler.load()(number, info, context);
  if (raised_here) quietly(drain_before_abort);
}

}  // namespace

bool wrap_abort_handler(struct sigaction& action) {
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN || action.sa_sigaction == on_abort) return false;
  programs_handler = action.sa_sigaction;
  program_asked_for_info = action.sa_flags & SA_SIGINFO;
  action.sa_sigaction = on_abort;
  action.sa_flags |= SA_SIGINFO;
  return true;
}

void unwrap_abort_handler(struct sigaction& action) {
  if (action.sa_sigaction != on_abort) return;
  action.sa_sigaction = programs_handler;
  if (!program_asked_for_info) action.sa_flags &= ~SA_SIGINFO;
}

}  // namespace collector
