#include "sampling.h"

#include <pthread.h>
#include <signal.h>

#include <algorithm>
#include <optional>
#include <thread>

#include "guest.h"
#include "notifications.h"
#include "profiling_api.h"
#include "restart.h"
#include "sampled_stacks.h"
#include "thread_names.h"

namespace dotnet {
namespace {

constexpr size_t kDeepest = 512, kMostAtOnce = 64;
constexpr Result kStop = 1, kAborted = 0x80131361;

// Nothing allocates while a stack is walked.
struct Snapshot {
  bool found, failed;
  size_t depth;
  RawFrame frames[kDeepest];
};

struct ListedThread {
  uintptr_t thread;  // the runtime's id
  uint32_t id;       // the kernel's
};

struct Sampling {
  const InteropProfCollector* collector;
  SampledStacks* stacks;
  uint64_t listed_changes = UINT64_MAX;
  std::vector<ListedThread> threads;
  Snapshot snapshots[kMostAtOnce];
};

Sampling& sampling() { return collector::immortal<Sampling>(); }

// Calls `visit` with the runtime's id and the kernel's for each thread, none of which can end meanwhile. The runtime
// refuses during a collection. Returns for how long the program was held up.
template <typename Visit>
std::optional<uint64_t> with_threads_suspended(Visit visit) {
  if (call(info, kSuspendRuntime) != kOk) return std::nullopt;
  if (void* threads = nullptr; call(info, kEnumThreads, &threads) == kOk) {
    uintptr_t thread;
    for (uint32_t count = 0, id; call(threads, kNext, 1u, &thread, &count) == kOk && count;)
      if (call(info, kGetThreadInfo, thread, &id) == kOk && id) collector::quietly([&] { visit(thread, id); });
    call(threads, kRelease);
  }
  uint64_t start = first_thread_stopped;
  call(info, kResumeRuntime);
  if (!start) return 0;
  sampling().collector->add_overhead(start, "sampling");
  return collector::now() - start;
}

bool list(InteropProfThread* threads, size_t most, size_t* count) {
  RuntimeInUse in_use;
  if (in_use.too_late()) return false;
  if (uint64_t changes = thread_changes(); changes != sampling().listed_changes) {
    std::vector<ListedThread> found;
    if (with_threads_suspended([&](uintptr_t thread, uint32_t id) { found.push_back({thread, id}); }))
      sampling().threads = std::move(found), sampling().listed_changes = changes;
    // Once a thread has ended, another may have the runtime's id of it.
    for (auto [thread, id] : sampling().threads)
      if (thread_changes() == sampling().listed_changes) report_thread_name(*sampling().collector, thread, id);
  }
  for (auto [thread, id] : sampling().threads)
    if (*count < most && id != sampling().stacks->naming_thread()) threads[(*count)++] = {id, 0, nullptr};
  return true;
}

// A function of 0 stands for a run of native frames.
Result add_frame(uintptr_t function, uintptr_t address, uintptr_t, uint32_t, void*, Snapshot* snapshot) {
  if (function) snapshot->frames[snapshot->depth++] = {function, address};
  return snapshot->depth < kDeepest ? kOk : kStop;
}

// A thread that has just come back from native code cannot be walked until it has stopped, a moment later.
void take(Snapshot& snapshot, uintptr_t thread) {
  constexpr Result kNoManagedFrames = 0x80004005;
  constexpr int kAttempts = 3;
  snapshot.found = snapshot.failed = true;
  for (int attempt = 0; attempt < kAttempts && snapshot.failed; ++attempt) {
    if (attempt) collector::sleep_for(collector::kMillisecond / 100);
    snapshot.depth = 0;
    Result result = call(info, kDoStackSnapshot, thread, add_frame, 0u, &snapshot, nullptr, 0u);
    snapshot.failed = result != kOk && result != kAborted && (result != kNoManagedFrames || snapshot.depth);
  }
}

bool walk(InteropProfThread* threads, size_t count, uint64_t* held) {
  Snapshot* snapshots = sampling().snapshots;
  count = std::min(count, kMostAtOnce);
  for (size_t index = 0; index < count; ++index) snapshots[index].found = false, snapshots[index].depth = 0;
  RuntimeInUse in_use;
  if (in_use.too_late()) return false;
  uint64_t unloads_before = unloads();
  auto suspended = with_threads_suspended([&](uintptr_t thread, uint32_t id) {
    for (size_t index = 0; index < count; ++index)
      if (threads[index].id == id && !snapshots[index].found) take(snapshots[index], thread);
  });
  *held = suspended.value_or(0) * 3 / 2;  // A thread also takes a signal before it stops, and time to wake.
  CodeInUse code_in_use;
  SampledStacks& stacks = *sampling().stacks;
  for (size_t index = 0; index < count; ++index) {
    const Snapshot& snapshot = snapshots[index];
    threads[index].stack = !suspended                    ? kInteropProfNotNow
                           : !snapshot.found             ? 0
                           : snapshot.failed             ? stacks.failure("the runtime could not walk the stack")
                           : unloads() != unloads_before ? stacks.failure("code was being unloaded")
                                                         : stacks.id_of(snapshot.frames, snapshot.depth);
  }
  return true;
}

// The runtime suspends a thread in managed code with this signal.
void watch_activations() {
  static struct sigaction runtimes;
  if (sigaction(SIGRTMIN, nullptr, &runtimes) != 0 || !(runtimes.sa_flags & SA_SIGINFO)) return;
  struct sigaction ours = runtimes;
  ours.sa_sigaction = [](int number, siginfo_t* signal, void* context) {
    if (signal->si_pid == getpid()) collector::restart_interrupted_call(context);
    runtimes.sa_sigaction(number, signal, context);
  };
  sigaction(SIGRTMIN, &ours, nullptr);
}

void run() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, nullptr);
  pthread_setname_np(pthread_self(), "interop-prof");
  static const InteropProfSampler sampler{list, walk};
  sampling().collector->sample(&sampler);
}

}  // namespace

void start_sampling(const InteropProfCollector& collector) {
  if (!notified() || sampling().stacks) return;
  sampling().collector = &collector;
  sampling().stacks = new SampledStacks(collector);
  watch_activations();
  std::thread(run).detach();
}

void start_naming_samples() {
  if (sampling().stacks) sampling().stacks->start_naming();
}

}  // namespace dotnet
