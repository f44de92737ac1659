// System calls that no library restarts, for Scenes. They take turns, and the last hides its number from the code.
#include <errno.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

extern "C" bool nap(int microseconds) {
  static unsigned turn;
  timespec time{0, microseconds * 1000L};
  long result = ++turn % 2 ? nanosleep(&time, nullptr) : syscall(SYS_nanosleep, &time, nullptr);
  return result != 0 && errno == EINTR;
}

extern "C" bool Java_Scenes_nap(void*, void*, int microseconds) { return nap(microseconds); }
