// The .NET agent. A stack is named by the runtime until its thread has learnt to recognise it.
#include "agent.h"

#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "guest.h"
#include "known_stacks.h"
#include "loans.h"
#include "managed.h"
#include "mono.h"
#include "notifications.h"
#include "sampling.h"
#include "thread_names.h"

namespace dotnet {
namespace {

// What the runtime itself takes to be enough for a call that may compile code.
constexpr ptrdiff_t kWordsToSpare = 128 * 1024 / sizeof(uintptr_t);
constexpr char kNoManagedCode[] = "no .NET code on this thread";

const InteropProfCollector* the_collector;
bool on_mono;

uint32_t reason_id(const char* why) { return stack_id(*the_collector, {reason(why)}); }

ManagedStack name(const NativeFrames& native) {
  if (native.whole_stack) return {{reason(kNoManagedCode)}};
  if (in_cooperative_mode()) return {{reason("called with SuppressGCTransition")}};
  ManagedStack stack = on_mono ? mono::walk() : walk_managed_stack();
  if (stack.frames.empty()) stack.frames = {reason(kNoManagedCode)};
  return stack;
}

// The slots are read after the walk: until then, a collection may have borrowed a return address.
uint32_t learn(KnownStacks& known, Address pointer) {
  if (pointer < known.bottom || pointer >= known.top) return reason_id("not on the thread's own stack");
  if (pointer - known.bottom < kWordsToSpare) return reason_id("too little stack left for a walk");
  report_thread_name(*the_collector, uintptr_t(runtime_thread()), syscall(SYS_gettid));
  NativeFrames native = unwind_native_frames(pointer);
  ManagedStack stack = name(native);
  if (stack.failed) return reason_id("the runtime could not walk the stack");
  uint32_t id = stack_id(*the_collector, stack.frames);
  if (!known.is_frequent(id) || (stack.unloadable && !notified())) return id;
  if (native.whole_stack || add_code_pointers(native.end, known.top, native.slots))
    known.remember(pointer, std::move(native.slots), id);
  return id;
}

uint32_t current_stack() {
  auto pointer = static_cast<Address>(__builtin_frame_address(0));
  uint32_t id = 0;
  collector::quietly([&] {
    KnownStacks& known = KnownStacks::get();
    id = known.find(pointer);
    if (id) return;
    uint64_t start = collector::now();
    id = learn(known, pointer);
    the_collector->add_overhead(start, "naming call sites");
  });
  return id;
}

}  // namespace
}  // namespace dotnet

EXPORTED InteropProfWalker interop_prof_start_agent(const InteropProfCollector* collector) {
  InteropProfWalker walker = nullptr;
  collector::quietly([&] {
    dotnet::the_collector = collector;
    dotnet::on_mono = dotnet::mono::find();
    if (!dotnet::on_mono) collector->internal_signal(SIGRTMIN);
    dotnet::report_pauses(*collector);
    if (!collector->wants_call_sites) return;
    std::string why = dotnet::on_mono ? "" : dotnet::load_managed_part();
    if (!why.empty()) return collector->no_call_sites(why.c_str());
    if (collector->joins_late && !dotnet::on_mono) dotnet::warm_up();
    walker = dotnet::current_stack;
    if (!collector->sample || dotnet::on_mono) return;
    dotnet::start_sampling(*collector);
    dotnet::start_naming_samples();
  });
  return walker;
}

// Samples are named only later. Reading a PDB would settle the culture data and other switches that Main can still set.
EXPORTED void interop_prof_start_agent_early(const InteropProfCollector* collector) {
  collector->internal_signal(SIGRTMIN);
  collector::quietly([&] { dotnet::start_sampling(*collector); });
}

EXPORTED void interop_prof_examine_loan(const InteropProfCollector* collector, uint64_t loan, uintptr_t address) {
  dotnet::watch_loan(*collector, loan, address);
}
