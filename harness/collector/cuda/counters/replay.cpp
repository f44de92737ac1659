// The profiler replays every kernel that is launched while it runs, and puts memory back between passes.
// So a measured launch has the driver to itself: other threads' work waits at a gate. Otherwise their
// kernels would lose their timings, and their copies could be undone.
#include "cuda/counters/replay.h"

#include <pthread.h>

#include <atomic>
#include <map>
#include <set>
#include <utility>

#include "cuda/activity.h"
#include "cuda/buffers.h"
#include "cuda/contexts.h"
#include "cuda/counters/captures.h"
#include "cuda/counters/choice.h"
#include "cuda/counters/results.h"
#include "cuda/libraries.h"
#include "guest.h"
#include "settings.h"
#include "writer.h"

namespace collector::cuda::counters {
namespace {

pthread_rwlock_t gate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
std::atomic<bool> given_up{false};

// One driver call of this thread. Calls nested in it only add to its depth.
struct Visit {
  int depth;
  const Function* function;
  bool counted, inside_gate, paused, in_profiler;
  Reading* reading;
};
thread_local Visit visit{};

// These two are used only with the gate shut.
using Schedules = std::map<CUdevice, Schedule>;
std::set<CUdevice>& hopeless() { return immortal<std::set<CUdevice>>(); }

template <typename Action>
void work_profiler(Action&& action) {
  visit.in_profiler = true;
  quietly([&] {
    try {
      action();
    } catch (const Failure& failure) {
      record_event(failure.event, 0, failure.what());
    }
  });
  visit.in_profiler = false;
}

// Whatever a replay waits for may be waiting for the very launch that is to be replayed.
void give_up(const std::string& waited_for) {
  given_up = true;
  record_event(Event::counters_waited, settings().exit_wait / kMillisecond, waited_for);
}

// After a fault the launch fails too, and that tells the program.
bool wait_for_earlier_work() {
  for (uint64_t deadline = now() + settings().exit_wait; !is_fault(driver.cuStreamQuery(nullptr)); sleep_for(kMillisecond)) {
    if (kActivity.collect()) return true;
    if (now() > deadline) return give_up("earlier work on a GPU"), false;
  }
  return false;
}

void start_reading(CUcontext context) {
  CUdevice device;
  if (driver.cuCtxGetDevice(&device) != CUDA_SUCCESS || hopeless().count(device) || !wait_for_earlier_work()) return;
  try {
    Schedules& schedules = immortal<Schedules>();
    if (!schedules.count(device)) schedules.emplace(device, make_schedule(context, device));
    time_kernels(false);
    visit.paused = true;
    visit.reading = new Reading(context, schedules.at(device));
  } catch (const Failure& failure) {
    if (failure.event != Event::counters_busy) hopeless().insert(device);
    throw;
  }
}

// Without its counters a replayed launch has no time either, so one such loss is enough.
void finish_reading(const CUpti_CallbackData& call, int status) {
  std::unique_ptr<Reading> reading(visit.reading);
  if (status != CUDA_SUCCESS) return;
  try {
    record_replay(call, reading->finish());
  } catch (const Failure&) {
    given_up = true;
    throw;
  }
}

void resume_timings() {
  if (std::exchange(visit.paused, false)) work_profiler([] { time_kernels(true); });
}

bool shut_gate() {
  timespec until;
  clock_gettime(CLOCK_REALTIME, &until);
  uint64_t nanoseconds = until.tv_nsec + settings().exit_wait;
  until = {until.tv_sec + time_t(nanoseconds / kSecond), long(nanoseconds % kSecond)};
  if (pthread_rwlock_timedwrlock(&gate, &until) == 0) return true;
  give_up("another thread's driver call");
  return false;
}

bool may_measure() { return !given_up && !any_capture(); }

bool passes_gate(const Function& function) {
  if (function.op == Op::other) return function.effect == Effect::begins_capture || function.effect == Effect::changes_memory;
  return function.op != Op::synchronise;
}

// A child cannot use its parent's contexts, but its destructors may try.
__attribute__((constructor)) void forget_after_fork() {
  pthread_atfork(nullptr, nullptr, [] {
    gate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
  });
}

}  // namespace

bool in_profiler() { return visit.in_profiler; }

void enter_driver(const CUpti_CallbackData& call, const Function& function, bool recorded) {
  if (visit.depth++ > 0) return;
  visit = {1, &function, function.op == Op::launch && recorded && may_measure(), false, false, false, nullptr};
  if (visit.counted && choose(call.symbolName) && shut_gate()) {
    visit.inside_gate = true;
    if (may_measure()) work_profiler([&] { start_reading(call.context); });
    if (!visit.reading) resume_timings();
  } else if (passes_gate(function)) {
    visit.inside_gate = pthread_rwlock_rdlock(&gate) == 0;
  }
}

void leave_driver(const CUpti_CallbackData& call, int status) {
  if (visit.depth == 0 || --visit.depth > 0) return;
  if (visit.reading) work_profiler([&] { finish_reading(call, status); });
  resume_timings();
  follow_captures(call.context, visit.function->effect, status);
  if (visit.inside_gate) pthread_rwlock_unlock(&gate);
  if (visit.counted && status != CUDA_SUCCESS) uncount(call.symbolName);
}

}  // namespace collector::cuda::counters
