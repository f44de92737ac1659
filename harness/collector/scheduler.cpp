#include "scheduler.h"

#include <fcntl.h>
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

}  // namespace collector
