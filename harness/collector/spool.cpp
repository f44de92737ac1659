#include "spool.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <climits>
#include <cstdio>
#include <mutex>

#include "guest.h"
#include "identity.h"
#include "ranks.h"
#include "settings.h"
#include "supervisor.h"

namespace collector {
namespace {

struct Spool {
  std::once_flag opening, starting;
  char folder[PATH_MAX + 16] = "";
  pid_t pid = 0;
  std::atomic<ProcessRecord*> process{nullptr};
  std::atomic<bool> recording{false};
  std::atomic<uint64_t> file_sizes[kRecordKinds]{};
  std::atomic<uint64_t> size{0};
} spool;

char zeros[kLargestBlock];

// Null with errno set on failure. No descriptor stays open, since programs close ones they do not know.
char* map(const char* file, uint64_t offset, size_t size, bool lock) {
  char path[sizeof spool.folder + 32];
  snprintf(path, sizeof path, "%s/%s", spool.folder, file);
  int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor < 0) return nullptr;
  // The mapping keeps the lock until the process ends, which is how a reader knows that it lives.
  if (lock) flock(descriptor, LOCK_EX | LOCK_NB);
  // The space is reserved first, because writing to a sparse mapping on a full disk raises SIGBUS.
  int error = within_file_size_limit(offset + size) ? EINTR : EFBIG;
  while (error == EINTR) error = posix_fallocate(descriptor, offset, size);
  // A write brings the pages into the cache in one go, five times quicker than a fault for each.
  [[maybe_unused]] auto ignored = error ? 0 : pwrite(descriptor, zeros, size, offset);
  void* memory = error ? MAP_FAILED : mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, offset);
  if (memory == MAP_FAILED && !error) error = errno;
  close(descriptor);
  errno = error;
  if (error) return nullptr;
  madvise(memory, size, MADV_DONTFORK);
  return static_cast<char*>(memory);
}

void make_folder() {
  if (!*settings().spool) return;
  uint64_t id = now() ^ uint64_t(getpid()) << 24;
  [[maybe_unused]] auto ignored = getrandom(&id, sizeof id, GRND_NONBLOCK);
  snprintf(spool.folder, sizeof spool.folder, "%s/%012lx", settings().spool, id & 0xffffffffffff);
  char* memory = mkdir(spool.folder, 0777) == 0 ? map(ProcessRecord::kFile, 0, sizeof(ProcessRecord), true) : nullptr;
  if (!memory) return report_unrecorded(errno);
  auto* process = reinterpret_cast<ProcessRecord*>(memory);
  identify(*process);
  note_rank(spool.folder);
  __atomic_store_n(&process->valid, 1, __ATOMIC_RELEASE);
  spool.pid = getpid();
  spool.process = process;
  spool.recording = true;
}

// A forked child that touches a GPU gets a folder of its own.
__attribute__((constructor)) void forget_after_fork() {
  pthread_atfork(nullptr, nullptr, [] { new (&spool) Spool(); });
}

}  // namespace

bool within_file_size_limit(uint64_t size) {
  rlimit limit;
  return getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur;
}

ProcessRecord* open_spool() {
  std::call_once(spool.starting, [] {
    uint64_t started = now();
    if (ProcessRecord* process = open_spool_early()) process->started = started;
  });
  return spool.process;
}

ProcessRecord* open_spool_early() {
  std::call_once(spool.opening, make_folder);
  return spool.process;
}

ProcessRecord* opened_spool() {
  ProcessRecord* process = spool.process;
  return process && spool.pid == getpid() ? process : nullptr;
}

void note_alive() {
  if (ProcessRecord* process = opened_spool()) __atomic_store_n(&process->alive, now(), __ATOMIC_RELAXED);
}

bool recording() { return spool.recording.load(std::memory_order_relaxed); }

void stop_recording(int error) {
  if (!spool.recording.exchange(false)) return;
  spool.process.load()->stop_errno = error;
  spool.process.load()->stopped = now();
}

Block map_block(int kind, const char* file, size_t size) {
  uint64_t offset = spool.file_sizes[kind].fetch_add(size), end = offset + size;
  errno = 0;
  char* memory = spool.size.fetch_add(size) + size > settings().spool_limit ? nullptr : map(file, offset, size, false);
  if (!memory) {  // A smaller one may still fit.
    spool.size -= size;
    spool.file_sizes[kind].compare_exchange_strong(end, offset);
    return {};
  }
  __atomic_fetch_add(&spool.process.load()->reserved, size, __ATOMIC_RELAXED);
  return {memory, memory, memory + size, offset};
}

void unmap_block(const Block& block) {
  if (block.begin) munmap(block.begin, block.end - block.begin);
}

}  // namespace collector
