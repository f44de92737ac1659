// The rules of living in someone else's process.
//
// The collector is inert until a process touches a GPU API, opens a range, or is hosted and wants samples. It brings
// its own C++ runtime, exports only what exports.map lists, keeps no descriptor open but a window's socket, and lets no
// exception or errno out. A launch takes no system call and no heap allocation, apart from mapping a new block, the
// first sight of a stack, --capture-args and --metrics. Signal handlers, and the functions that a program may call
// from its own or after fork, use only what signal-safety(7) allows.
#pragma once

#include <dlfcn.h>
#include <sys/select.h>
#include <time.h>

#include <cerrno>
#include <cstdint>
#include <exception>

#define EXPORTED extern "C" __attribute__((visibility("default")))

namespace collector {

constexpr uint64_t kMillisecond = 1000 * 1000;
constexpr uint64_t kSecond = 1000 * kMillisecond;

// The clock of every record. The kernel's vDSO answers it without a system call.
inline uint64_t now() {
  timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * kSecond + time.tv_nsec;
}

// Unlike nanosleep, pselect is safe in a signal handler.
inline void sleep_for(uint64_t nanoseconds) {
  timespec time{time_t(nanoseconds / kSecond), long(nanoseconds % kSecond)};
  pselect(0, nullptr, nullptr, nullptr, &time, nullptr);
}

// Runs our part of a call from the program, which then sees neither an exception nor a changed errno.
// What an exception cuts short shows in the verdict, as a launch without a timing.
template <typename Action>
void quietly(Action&& action) {
  int saved = errno;
  try {
    action();
  } catch (const std::exception&) {
  }
  errno = saved;
}

// A global that is never destroyed: callbacks still arrive while exit handlers run.
template <typename T>
T& immortal() {
  static T* value = new T();
  return *value;
}

// The C library's own dlsym. A library that stands in front of it may turn RTLD_NEXT into "after that library".
__attribute__((no_sanitize("address"))) inline decltype(&dlsym) plain_dlsym() {
  return reinterpret_cast<decltype(&dlsym)>(dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5"));
}

// For an agent that a running runtime has loaded. Says whether the collector loaded too.
inline bool call_collector_to_listen(const char* path) {
  void* library = path ? dlopen(path, RTLD_NOW) : nullptr;
  auto* listen = reinterpret_cast<void (*)()>(library ? dlsym(library, "interop_prof_listen") : nullptr);
  return listen && (listen(), true);
}

// The function that one of ours stands in front of. dlsym is not safe in a signal handler, so each is
// looked up as the collector loads, or at its first use if another library's initialiser comes earlier.
template <typename Function>
class Next {
 public:
  constexpr explicit Next(const char* name) : name_(name) {}
  Function* get() {
    if (!function_) function_ = reinterpret_cast<Function*>(plain_dlsym()(RTLD_NEXT, name_));
    return function_;
  }

 private:
  const char* name_;
  Function* function_ = nullptr;
};

}  // namespace collector
