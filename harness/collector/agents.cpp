#include "agents.h"

#include <pthread.h>

#include <cstring>
#include <mutex>
#include <string>

#include "agent.h"
#include "endings/drain.h"
#include "endings/signals.h"
#include "guest.h"
#include "identity.h"
#include "ranges.h"
#include "sampler.h"
#include "settings.h"
#include "side_records.h"
#include "windows/lasting.h"
#include "writer.h"

namespace collector {
namespace {

std::atomic<InteropProfWalker> walker{nullptr};
std::atomic<decltype(&interop_prof_examine_loan)> loan_examiner{nullptr};
std::atomic<uint32_t> last_stack{0};
std::atomic<uint64_t> host_ready{0};

// An agent starts only once, and a later `attach` may ask for what this one does not.
bool wants(bool Settings::*option) { return settings().*option || settings().windows == Windows::standby; }

uint32_t reserve_stack() { return ++last_stack; }

uint32_t name_stack(uint32_t id, const InteropProfFrame* frames, size_t count) {
  return recording() || has_windows() ? (record_stack(id, frames, count), id) : 0;
}

uint32_t add_stack(const InteropProfFrame* frames, size_t count) { return name_stack(reserve_stack(), frames, count); }

void add_pause(uint64_t start, uint64_t end) {
  PauseRecord record{};
  record.start = start, record.end = end;
  quietly([&] {
    if (Writer* writer = Writer::get()) writer->append(record);
  });
}

void no_call_sites(const char* why) {
  if (wants(&Settings::call_sites)) quietly([&] { record_lasting_event(Event::no_call_sites, 0, why ? why : ""); });
}

void memory_moves(uint64_t loan, bool has_moved) {
  CallRecord call{};
  call.api = Api(loan >> 32), call.correlation = loan;
  // Like every time of a run, it counts from the first GPU call.
  if (ProcessRecord* process = opened_spool())
    quietly([&] { record_detail(call, has_moved ? "moved_ns" : "movable_ns", now() - process->started); });
}

void name_thread(uint32_t thread, const char* name) {
  if (!*name) return;
  quietly([&] {
    record_lasting("thread " + std::to_string(thread), [thread, name = std::string(name)](Writer& writer) {
      ThreadRecord record{};
      record.thread = thread, record.name = writer.text(name);
      writer.append(record);
    });
  });
}

const InteropProfCollector* interface() {
  static const InteropProfCollector collector = {
      add_stack,
      reserve_stack,
      name_stack,
      add_pause,
      [] { quietly([] { record_lasting_event(Event::watching_pauses); }); },
      no_call_sites,
      [](uint64_t start, const char* what) { quietly([&] { record_overhead(start, what); }); },
      wants(&Settings::host_samples) ? sample : nullptr,
      [](const char* name, size_t size, const char* domain, InteropProfReach reach) {
        return open_range({name, size}, domain, Reach(reach));
      },
      close_range,
      enter_range,
      leave_range,
      note_internal_signal,
      memory_moves,
      name_thread,
      wants(&Settings::call_sites),
      has_windows() && settings().windows != Windows::blocks};
  return &collector;
}

// Empty if the process's runtime has no agent.
const char* agent_path(std::string_view runtime) { return setting(("AGENT_" + std::string(runtime)).c_str()); }

const char* agent_path(const ProcessRecord& process) {
  return agent_path({process.runtime, strnlen(process.runtime, sizeof process.runtime)});
}

template <typename Function>
Function* find(const char* path, const char* name) {
  void* library = dlopen(path, RTLD_NOW);
  return reinterpret_cast<Function*>(library ? dlsym(library, name) : nullptr);
}

void load_agent(const ProcessRecord& process) {
  const char* path = agent_path(process);
  if (!*path) return;
  if (uint64_t ready = host_ready; ready > process.born) record_overhead(process.born, "starting the host", ready);
  uint64_t began = now();
  if (settings().call_sites) record_lasting_event(Event::call_sites_wanted);
  auto* start = find<decltype(interop_prof_start_agent)>(path, "interop_prof_start_agent");
  if (!start) return no_call_sites((std::string(dlerror()) + ". Install interop-prof again").c_str());
  InteropProfWalker found = start(interface());
  if (interface()->wants_call_sites) walker = found;
  loan_examiner = find<decltype(interop_prof_examine_loan)>(path, "interop_prof_examine_loan");
  record_overhead(began, "starting the agent");
}

// A runtime's threads do not survive fork, so its agent must not be called in the child.
__attribute__((constructor)) void forget_after_fork() {
  pthread_atfork(nullptr, nullptr, [] { walker = nullptr, loan_examiner = nullptr; });
}

}  // namespace

void start_agent() {
  static std::once_flag once;
  ProcessRecord* process = open_spool();
  if (!process) return;
  static const std::string& runtime = *new std::string(has_windows() ? runtime_name() : "");
  if (has_windows()) strncpy(process->runtime, runtime.c_str(), sizeof process->runtime - 1);  // It may have started in the window.
  std::call_once(once, load_agent, *process);
}

void start_agent_early() {
  uint64_t began = now();
  ProcessRecord* process = settings().host_samples ? open_spool_early() : nullptr;
  if (!process || process->started || !*agent_path(*process)) return;
  if (auto* start = find<decltype(interop_prof_start_agent_early)>(agent_path(*process), "interop_prof_start_agent_early"))
    start(interface());
  record_overhead(began, "starting the agent");
}

void meet_runtime(void* started) {
  const char* path = agent_path(runtime_name());
  if (auto* meet = *path ? find<decltype(interop_prof_meet_runtime)>(path, "interop_prof_meet_runtime") : nullptr)
    meet(interface(), started);
  if (host_ready) start_agent_early();
  else if (has_windows()) open_spool_early();
}

void note_host_ready() { host_ready = now(); }

void examine_loan(const CallRecord& call, const void* address) {
  if (auto* examine = loan_examiner.load(); examine && address)
    examine(interface(), uint64_t(call.api) << 32 | call.correlation, uintptr_t(address));
}

// A call from an exit handler comes after the runtime has shut down.
uint32_t current_stack() {
  InteropProfWalker walk = walker.load(std::memory_order_acquire);
  return walk && settings().call_sites && !this_thread_is_ending() ? use_stack(walk()) : 0;
}

}  // namespace collector

EXPORTED const InteropProfCollector* interop_prof_collector() { return collector::interface(); }
