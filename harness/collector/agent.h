// What a binding's agent and the collector know of each other. An agent is a shared library that names
// managed stacks, of a call or of a sample, and reports its runtime's pauses and ranges. The collector starts it
// when a process that has that runtime first touches a GPU API, or earlier if a host asks.
#pragma once

#include <cstddef>
#include <cstdint>

extern "C" {

// As the runtime's metadata has it, in UTF-8. The binding's Python makes it readable. Texts may be null.
struct InteropProfFrame {
  const char* type;  // null for a frame that only says why the walk failed or stopped, in `method`
  const char* method;
  const char* file;
  const char* detail;  // anything more that the binding's Python needs
  int32_t line;        // 0 if unknown
};

constexpr uint32_t kInteropProfNotNow = UINT32_MAX;

struct InteropProfThread {
  uint32_t id;     // the kernel's
  uint32_t stack;  // what `walk` found; 0 if it has no managed frame
  void* handle;    // the agent's own, which lasts until the next `list`
};

// How the collector samples a runtime. Each function returns false once the runtime has ended.
struct InteropProfSampler {
  // The program's threads.
  bool (*list)(InteropProfThread* threads, size_t most, size_t* count);
  // Finds their stacks, and for how many nanoseconds that held up the program. It may leave them all as
  // kInteropProfNotNow, as during a collection.
  bool (*walk)(InteropProfThread* threads, size_t count, uint64_t* held);
};

// Whose calls a range owns.
enum InteropProfReach : uint8_t {
  kInteropProfThread,   // those of the thread that opened it
  kInteropProfFlow,     // those of a thread that opened or entered it, until that thread leaves it
  kInteropProfProcess,  // every thread's, unless it overlaps another range of this kind
};

// These may be called from any thread, and call nothing in a runtime.
struct InteropProfCollector {
  // Writes a stack, innermost frame first, and returns its id. 0 if recording has stopped.
  uint32_t (*add_stack)(const InteropProfFrame* frames, size_t count);
  // The same in two steps, for a stack whose names come later.
  uint32_t (*reserve_stack)();
  uint32_t (*name_stack)(uint32_t id, const InteropProfFrame* frames, size_t count);
  // Times are nanoseconds on CLOCK_MONOTONIC.
  void (*add_pause)(uint64_t start, uint64_t end);
  // Says that every pause is reported from now on. Without this, a run's pauses are "not measured".
  void (*watching_pauses)();
  // Says why there are no call sites, and the cure.
  void (*no_call_sites)(const char* why);
  // Says that the agent has held up the program from `start` until now.
  void (*add_overhead)(uint64_t start, const char* what);
  // Samples on the calling thread, which is the agent's own, until the process ends. It sleeps between windows. Null if none are wanted.
  void (*sample)(const InteropProfSampler* runtime);
  // Returns the range's id. Texts are in UTF-8, and `domain` may be null.
  uint64_t (*open_range)(const char* name, size_t size, const char* domain, InteropProfReach reach);
  void (*close_range)(uint64_t id);
  // The calling thread takes up the work of a flow, or puts it down.
  void (*enter_range)(uint64_t id);
  void (*leave_range)(uint64_t id);
  // Names the signal that the runtime's threads send each other. It is ignored once the runtime drops its handler.
  void (*internal_signal)(int number);
  // Answers `interop_prof_examine_loan`, at once or later: the memory may move, or has just moved.
  void (*memory_moves)(uint64_t loan, bool has_moved);
  // Gives the runtime's name, in UTF-8, for the thread with that id in the kernel. An empty one is ignored.
  void (*name_thread)(uint32_t thread, const char* name);
  bool wants_call_sites;
  // The program may be in full swing, so the agent does its slow first steps as it starts.
  bool joins_late;
};

// Returns the id of the calling thread's stack. It is called inside the driver, on any thread.
using InteropProfWalker = uint32_t (*)();

// The agent exports these. The first is called once, inside the driver's start, and returns null if it names no stacks.
InteropProfWalker interop_prof_start_agent(const InteropProfCollector* collector);
// A host may have had this called before, between the runtime's start and the program's. It begins the sampling, and
// must leave everything that the program can still configure as it is.
void interop_prof_start_agent_early(const InteropProfCollector* collector);
// Only the agent of a runtime that names its starter needs this. It is called in any process, on the thread that
// started the runtime, with the starter's second argument. It lets the program open ranges.
void interop_prof_meet_runtime(const InteropProfCollector* collector, void* started);

// A driver will go on using the memory at `address` after the call in which the thread is. `loan` stands for that call.
void interop_prof_examine_loan(const InteropProfCollector* collector, uint64_t loan, uintptr_t address);

// The collector exports these, for an agent that its runtime has loaded. The second has it wait for `attach`.
const InteropProfCollector* interop_prof_collector();
void interop_prof_listen();
}
