#include "notifications.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

#include "guest.h"
#include "loans.h"
#include "managed.h"
#include "profiling_api.h"
#include "thread_names.h"

namespace dotnet {
namespace {

constexpr Result kNoInterface = 0x80004002, kCancelActivation = 0x80131375;

struct Guid {
  uint32_t first;
  uint16_t second, third;
  uint32_t rest[2];  // Not one uint64_t, because the runtime aligns its own to four bytes.

  constexpr Guid(uint32_t a, uint16_t b, uint16_t c, uint64_t d)
      : first(a), second(b), third(c), rest{__builtin_bswap32(d >> 32), __builtin_bswap32(d)} {}
  bool operator==(const Guid& other) const { return memcmp(this, &other, sizeof other) == 0; }
};

constexpr Guid kInfo10{0x2F1B5152, 0xC869, 0x40C9, 0xAA5F3ABE026BD720};
constexpr Guid kCallbacks[] = {  // ICorProfilerCallback2 to 11, each of which extends the one before
    {0x8A8CC829, 0xCCF2, 0x49FE, 0xBBAE0F022228071A}, {0x4FD2ED52, 0x7731, 0x4B8D, 0x946903D2CC3086C5},
    {0x7B63B2E3, 0x107D, 0x4D48, 0xB2F6F61E229470D2}, {0x8DFBA405, 0x8C9F, 0x45F8, 0xBFFA83B14CEF78B5},
    {0xFC13DF4B, 0x4448, 0x4F4F, 0x950CBA8D19D00C36}, {0xF76A2DBA, 0x1D52, 0x4539, 0x866C2AA518F9EFC3},
    {0x5BED9B15, 0xC079, 0x4D47, 0xBFE2215A140C07E0}, {0x27583EC3, 0xC8F5, 0x482F, 0x8052194B8CE4705A},
    {0xCEC5B60E, 0xC69C, 0x495F, 0x87F684D28EE16FFB}, {0x42350846, 0xAAED, 0x47F7, 0xB128FD0C98881CDE},
};

// COR_PRF_MONITOR_GC is not among these, because it turns background collection off.
constexpr uint32_t kMonitorModuleLoads = 0x4, kMonitorSuspends = 0x10000, kHighMonitorDynamicUnloads = 0x4;
constexpr uint32_t kMonitorThreads = 0x200, kDisableInlining = 0x200000, kEnableStackSnapshot = 0x10000000;
constexpr uint32_t kHighBasicGc = 0x10;
constexpr int kSuspendForGc = 1, kSuspendForGcPreparation = 7;

uint32_t events = kMonitorModuleLoads | kMonitorSuspends | kMonitorThreads | kEnableStackSnapshot;
std::atomic<const InteropProfCollector*> listener{nullptr};
std::atomic<uint64_t> pause_start{0}, unload_count{0}, thread_change_count{0};
std::atomic<bool> runtime_in_use{false}, code_in_use{false}, shut_down{false};

struct UnloadedModules {
  std::mutex mutex;
  std::map<uintptr_t, uint32_t> counts;
};

template <typename Condition>
void wait_a_while(uint64_t nanoseconds, Condition&& condition) {
  for (uint64_t deadline = collector::now() + nanoseconds; !condition() && collector::now() < deadline;)
    collector::sleep_for(collector::kMillisecond / 10);
}

// An object that lasts for ever. Each function that is not set does nothing, and succeeds.
class Object {
 public:
  Object() { functions_.fill(reinterpret_cast<void*>(+[] { return kOk; })); }

  template <typename... Arguments>
  void set(Place place, Result (*function)(void*, Arguments...)) {
    functions_[place] = reinterpret_cast<void*>(function);
  }

 private:
  [[maybe_unused]] void** table_ = functions_.data();
  std::array<void*, kCallbackPlaces> functions_;
};

Result query_callbacks(void* self, const Guid* wanted, void** found) {
  *found = std::count(std::begin(kCallbacks), std::end(kCallbacks), *wanted) ? self : nullptr;
  return *found ? kOk : kNoInterface;
}

Result load_as_notification_only(void*, int* answer) {
  *answer = 1;
  return kOk;
}

Result ask_for_events(void* runtime) {
  void* found = nullptr;
  if (Result failure = call(runtime, kQueryInterface, &kInfo10, &found)) return failure;
  if (getenv("INTEROP_PROF_CLR_NO_INLINING")) events |= kDisableInlining;
  Result result = call(found, kSetEventMask2, events, kHighMonitorDynamicUnloads);
  if (result == kOk) info = found;
  return result;
}

Result initialize(void*, void* runtime) {
  Result result = ask_for_events(runtime);
  if (result == kOk) collector::quietly(load_managed_part_before_main);
  return result;
}

// `attach` gives the collector's path, with its zero byte. In standby the runtime has this profiler already.
Result initialize_for_attach(void*, void* runtime, const char* path, uint32_t size) {
  bool listens = size && !path[size - 1] && collector::call_collector_to_listen(path);
  return listens && !notified() ? ask_for_events(runtime) : kCancelActivation;
}

// The runtime takes a new mask from a thread of the program only inside a callback.
void ask_for_collections(bool wanted) {
  static std::atomic<bool> asked{false};
  if (asked.exchange(wanted) != wanted)
    call(info, kSetEventMask2, events, kHighMonitorDynamicUnloads | (wanted ? kHighBasicGc : 0));
}

Result collection_started(void*) {
  if (pause_start) collector::quietly(before_collection);
  return kOk;
}

Result suspend_started(void*, int reason) {
  if (reason == kSuspendForGc) ask_for_collections(is_watching_loans());
  pause_start = reason == kSuspendForGc || reason == kSuspendForGcPreparation ? collector::now() : 0;
  first_thread_stopped = 0;
  return kOk;
}

Result thread_suspended(void*, uintptr_t) {
  uint64_t none = 0;
  first_thread_stopped.compare_exchange_strong(none, collector::now());
  return kOk;
}

// RuntimeResumeFinished would be too late: by then the program may have exited, or been suspended again.
// A background collection resumes on another thread than the one that suspended.
Result resume_started(void*) {
  uint64_t start = pause_start.exchange(0);
  if (start) collector::quietly(after_collection);
  if (const InteropProfCollector* to = listener; to && start) to->add_pause(start, collector::now());
  return kOk;
}

// Here and in `shutting_down`, the sampler sets its flag before it reads ours, so one sees the other.
Result unloading(void*, uintptr_t) {
  ++unload_count;
  wait_a_while(collector::kSecond, [] { return !code_in_use; });
  return kOk;
}

Result module_unloading(void* self, uintptr_t module) {
  unloading(self, module);
  auto& unloaded = collector::immortal<UnloadedModules>();
  std::lock_guard lock(unloaded.mutex);
  collector::quietly([&] { ++unloaded.counts[module]; });
  return kOk;
}

Result shutting_down(void*) {
  shut_down = true;
  wait_a_while(collector::kSecond, [] { return !runtime_in_use; });
  wait_a_while(100 * collector::kMillisecond, [] { return !is_naming || unnamed_stacks == 0; });
  return kOk;
}

Result threads_changed(void*) {
  ++thread_change_count;
  return kOk;
}

Result thread_named(void*, uintptr_t thread, uint32_t length, const char16_t* name) {
  collector::quietly([&] { keep_thread_name(thread, {name, name ? length : 0}); });
  return kOk;
}

Result thread_destroyed(void* self, uintptr_t thread) {
  thread_named(self, thread, 0, nullptr);
  return threads_changed(self);
}

struct Profiler : Object {
  Profiler() {
    set(kQueryInterface, query_callbacks);
    set(kLoadAsNotificationOnly, load_as_notification_only);
    set(kInitialize, initialize);
    set(kInitializeForAttach, initialize_for_attach);
    set(kShutdown, shutting_down);
    set(kThreadAssignedToOsThread, threads_changed);
    set(kThreadDestroyed, thread_destroyed);
    set(kThreadNameChanged, thread_named);
    set(kRuntimeSuspendStarted, suspend_started);
    set(kRuntimeThreadSuspended, thread_suspended);
    set(kRuntimeResumeStarted, resume_started);
    set(kGarbageCollectionStarted, collection_started);
    set(kModuleUnloadStarted, module_unloading);
    set(kDynamicMethodUnloaded, unloading);
  }
};

Result create_profiler(void*, void*, const Guid* wanted, void** made) {
  static Profiler profiler;
  return query_callbacks(&profiler, wanted, made);
}

struct Factory : Object {
  Factory() { set(kCreateInstance, create_profiler); }
};

}  // namespace

bool notified() { return info != nullptr; }

void report_pauses(const InteropProfCollector& collector) {
  if (!notified()) return;
  listener = &collector;
  collector.watching_pauses();
}

uint64_t unloads() { return unload_count; }
uint64_t thread_changes() { return thread_change_count; }

ModuleLife life_of(uintptr_t module) {
  auto& unloaded = collector::immortal<UnloadedModules>();
  std::lock_guard lock(unloaded.mutex);
  auto found = unloaded.counts.find(module);
  return {module, found == unloaded.counts.end() ? 0 : found->second};
}

RuntimeInUse::RuntimeInUse() { runtime_in_use = true; }
RuntimeInUse::~RuntimeInUse() { runtime_in_use = false; }
bool RuntimeInUse::too_late() const { return shut_down; }
CodeInUse::CodeInUse() { code_in_use = true; }
CodeInUse::~CodeInUse() { code_in_use = false; }

const void* runtime_thread() {
  const void* thread = nullptr;
  return notified() && call(info, kGetCurrentThreadId, &thread) == kOk ? thread : nullptr;
}

}  // namespace dotnet

// The library has one class, and the runtime asks only for its IClassFactory.
EXPORTED uint32_t DllGetClassObject(const void*, const void*, void** found) {
  static dotnet::Factory factory;
  *found = &factory;
  return dotnet::kOk;
}
