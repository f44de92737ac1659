#include "restarts.h"

#include <signal.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>

namespace dotnet {
namespace {

void (*runtimes_handler)(int, siginfo_t*, void*);

#ifdef __x86_64__
// `mov $NUMBER, %eax` and `syscall`, as most of the C library's functions have them.
struct __attribute__((packed)) Instructions {
  uint8_t move;
  uint32_t number;
  uint16_t system_call;
};

// The kernel gives a handler no call's number. Where the code does not show it, the kernel can still carry on with a
// sleep or a poll, until the handler returns. The `syscall` instruction leaves its return address in rcx.
__attribute__((no_sanitize("address"))) void restart(greg_t* registers) {
  constexpr greg_t kPage = 4096, kLength = sizeof(Instructions);
  if (registers[REG_RAX] != -EINTR || registers[REG_RCX] != registers[REG_RIP] || registers[REG_RIP] % kPage < kLength) return;
  Instructions code = *reinterpret_cast<const Instructions*>(registers[REG_RIP] - kLength);
  if (code.system_call != 0x050f) return;
  if (code.move == 0xb8 && code.number < 1024) {
    if (code.number != SYS_close) registers[REG_RIP] -= kLength;
    return;
  }
  int saved = errno;
  long result = syscall(SYS_restart_syscall);
  registers[REG_RAX] = result < 0 ? -errno : result;
  errno = saved;
}
#else
void restart(greg_t*) {}
#endif

void on_activation(int number, siginfo_t* signal, void* context) {
  if (signal->si_pid == getpid()) restart(reinterpret_cast<greg_t*>(&static_cast<ucontext_t*>(context)->uc_mcontext));
  runtimes_handler(number, signal, context);
}

}  // namespace

void restart_interrupted_calls() {
  struct sigaction action;
  if (sigaction(SIGRTMIN, nullptr, &action) != 0 || !(action.sa_flags & SA_SIGINFO)) return;
  runtimes_handler = action.sa_sigaction;
  action.sa_sigaction = on_activation;
  sigaction(SIGRTMIN, &action, nullptr);
}

}  // namespace dotnet
