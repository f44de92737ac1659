#include "ledger.h"

#include "agents.h"
#include "endings/drain.h"
#include "endings/signals.h"
#include "guest.h"
#include "settings.h"

namespace collector {
namespace {

constexpr int kNotReady = 600;
// A call of any kind that takes this many nanoseconds is worth a stack.
constexpr uint64_t kSlowCall = 50'000;
std::atomic<bool> in_range{false};
std::atomic<uint64_t> opened_at{UINT64_MAX}, closed_at{0};

}  // namespace

bool capturing() { return !settings().capture_range || in_range.load(std::memory_order_relaxed); }

bool was_capturing(uint64_t time) {
  return !settings().capture_range || (time >= opened_at && (in_range || time <= closed_at));
}

void set_capturing(bool on) {
  if (!settings().capture_range || in_range.exchange(on) == on) return;
  (on ? opened_at : closed_at) = now();
  record_event(on ? Event::capture_started : Event::capture_stopped);
}

CallRecord* begin_call(Writer& writer, CallRecord call) {
  if (!capturing()) return nullptr;
  if (call.op != Op::other) call.stack = current_stack();
  if (writer.depth == 0 && submits_work(call.op)) pass_gate(writer);
  call.thread = writer.thread;
  call.start = now();
  CallRecord* written = writer.append(call);
  if (written) ++writer.depth;
  if (writer.depth == 0) writer.submitting.store(false, std::memory_order_release);
  return written;
}

void end_call(Writer& writer, CallRecord& call) {
  __atomic_store_n(&call.end, now(), __ATOMIC_RELEASE);
  // Only now is it known that the call failed, or what a runtime call did. "Not ready" is no failure.
  bool failed = call.status != 0 && (call.api != Api::cuda || call.status != kNotReady);
  bool matters = failed || call.op != Op::other || call.bytes || call.end - call.start >= kSlowCall;
  if (!call.stack && matters) call.stack = current_stack();
  if (--writer.depth > 0) return;
  writer.submitting.store(false, std::memory_order_release);
  raise_deferred_signal();
}

}  // namespace collector
