// Keeps a sampler's signal from interrupting a system call. The agents use this.
//
// Only a thread that runs managed code is signalled. But one that leaves for native code just then can be in
// nanosleep or poll by the time that the signal arrives, and those fail with EINTR in spite of SA_RESTART.
// A select or epoll_wait that is made through syscall(), or under glibc 2.41 or later, can still be interrupted.
#pragma once

#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>

namespace collector {

// Called in a handler, with its third argument. The kernel does not tell a handler the call's number. Most of the C
// library's functions show it in their code. For the others, the kernel can still carry on with a sleep or a poll.
__attribute__((no_sanitize("address"))) inline void restart_interrupted_call([[maybe_unused]] void* context) {
#ifdef __x86_64__
  struct __attribute__((packed)) Instructions {  // mov $NUMBER, %eax; syscall
    uint8_t move;
    uint32_t number;
    uint16_t system_call;
  };
  constexpr greg_t kPage = 4096, kLength = sizeof(Instructions);
  greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  // The `syscall` instruction leaves its return address in rcx.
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
#endif
}

}  // namespace collector
