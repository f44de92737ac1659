#include "ledger.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "agents.h"
#include "endings/drain.h"
#include "endings/signals.h"
#include "guest.h"
#include "settings.h"
#include "side_records.h"

namespace collector {
namespace {

// A call of any kind that takes this many nanoseconds is worth a stack.
constexpr uint64_t kSlowCall = 50'000;
std::atomic<bool> in_range{false};
std::atomic<uint64_t> opened_at{UINT64_MAX}, closed_at{0};

// A call that kills the process has a line only if it got its stack on entry, which costs too much for every
// clSetKernelArg. The likely ones are a function's first few, and the first few after a release.
constexpr uint8_t kFirstUses = 32;

bool is_risky(Writer& writer, const CallRecord& call) {
  if (uint32_t count = releases(); std::exchange(writer.releases_seen, count) != count) memset(writer.uses, 0, sizeof writer.uses);
  uint8_t& uses = writer.uses[call.function % sizeof writer.uses];
  return uses < kFirstUses && ++uses;
}

void hold_parameters(Writer& writer, const CallRecord& call, const Parameters& parameters) {
  if (!writer.parameters && !(writer.parameters = writer.append(ParametersRecord{}))) return;
  ParametersRecord& record = *writer.parameters;
  for (size_t place = 0; place < std::min(parameters.count, Parameters::kMost); ++place) record.values[place] = parameters.values[place];
  record.count = parameters.count, record.api = call.api, record.correlation = call.correlation;
  __atomic_store_n(&record.valid, 1, __ATOMIC_RELEASE);
}

void settle_parameters(Writer& writer, const CallRecord& call) {
  if (!writer.parameters) return;
  if (has_failed(call)) std::exchange(writer.parameters, nullptr)->correlation = call.correlation;
  else writer.parameters->valid = 0;
}

}  // namespace

bool capturing() { return !settings().capture_range || in_range; }

bool was_capturing(uint64_t time) {
  return !settings().capture_range || (time >= opened_at && (in_range || time <= closed_at));
}

void set_capturing(bool on) {
  if (!settings().capture_range || in_range.exchange(on) == on) return;
  (on ? opened_at : closed_at) = now();
  if (!has_windows()) record_event(on ? Event::capture_started : Event::capture_stopped);
}

CallRecord* begin_call(Writer& writer, CallRecord& call, const Parameters& parameters, bool releases) {
  if (!capturing()) return nullptr;
  if (call.op != Op::other || releases || is_risky(writer, call)) call.stack = current_stack();
  if (writer.depth == 0 && submits_work(call.op)) pass_gate(writer);
  // A window that closes waits for the threads that are submitting, so the others must see that it has.
  if (writer.depth == 0 && !capturing()) return writer.submitting = false, nullptr;
  if (writer.depth == 0) hold_parameters(writer, call, parameters);
  call.thread = writer.thread;
  CallRecord* written = writer.append(call, [start = now()](CallRecord& slot) { slot.start = start; });
  if (written) ++writer.depth;
  if (writer.depth == 0) writer.submitting.store(false, std::memory_order_release);
  return written;
}

void end_call(Writer& writer, CallRecord& call) {
  __atomic_store_n(&call.end, now(), __ATOMIC_RELEASE);
  // Only now is it known that the call failed, or what a runtime call did.
  bool matters = has_failed(call) || call.op != Op::other || call.bytes || call.end - call.start >= kSlowCall;
  if (!call.stack && matters) call.stack = current_stack();
  if (--writer.depth > 0) return;
  settle_parameters(writer, call);
  writer.submitting.store(false, std::memory_order_release);
  raise_deferred_signal();
}

}  // namespace collector
