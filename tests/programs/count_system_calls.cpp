// Runs a command and prints how many system calls its main thread made, apart from reading the clock,
// which takes one only on a machine without a vDSO clock.
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>

int main(int, char** arguments) {
  pid_t child = fork();
  if (child == 0) return ptrace(PTRACE_TRACEME, 0, 0, 0), execv(arguments[1], arguments + 1);
  long stops = 0;
  for (int status; waitpid(child, &status, 0) == child && WIFSTOPPED(status);) {
    user_regs_struct registers;
    ptrace(PTRACE_GETREGS, child, 0, &registers);
    stops += registers.orig_rax != SYS_clock_gettime;
    ptrace(PTRACE_SYSCALL, child, 0, 0);
  }
  printf("%ld\n", stops / 2);
}
