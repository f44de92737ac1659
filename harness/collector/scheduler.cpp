#include "scheduler.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>

#include "guest.h"

namespace collector {

// The clock's id is the one that pthread_getcpuclockid makes, which wants a pthread_t that we do not have.
uint64_t processor_time(uint32_t thread) {
  constexpr uint32_t kThreadSchedulerClock = 6;
  timespec time{};
  clock_gettime(clockid_t(~thread << 3 | kThreadSchedulerClock), &time);
  return time.tv_sec * kSecond + time.tv_nsec;
}

bool processor_clocks_are_exact() {
  uint64_t first = processor_time(0), second = processor_time(0);
  return first != second && second != processor_time(0);
}

unsigned usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : CPU_SETSIZE;
}

// The state follows the thread's name, which is in parentheses and may hold any character.
bool is_running(uint32_t thread) {
  char path[48], line[64] = {};
  snprintf(path, sizeof path, "/proc/self/task/%u/stat", thread);
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  [[maybe_unused]] auto ignored = read(descriptor, line, sizeof line - 3);
  close(descriptor);
  const char* name_end = strrchr(line, ')');
  return name_end && name_end[2] == 'R';
}

void ask_to_wake_promptly() {
  struct {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t slice, deadline, period;
  } attributes{};  // struct sched_attr, which older C libraries lack
  if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0 || attributes.policy != SCHED_OTHER) return;
  attributes.slice = kMillisecond / 5;
  syscall(SYS_sched_setattr, 0, &attributes, 0);
}

}  // namespace collector
