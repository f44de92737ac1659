// interop_prof/api/blocks/collector.py calls these.
#include "blocks.h"

#include <atomic>

#include "cuda/contexts.h"
#include "cuda/timings.h"
#include "flusher.h"
#include "guest.h"
#include "ledger.h"
#include "settings.h"

extern "C" int InitializeInjection();

namespace collector {
namespace {

// Far beyond any call's, with room for what `end_capture_range` adds.
constexpr uint32_t kLastCorrelation = 0xffff0000;

std::atomic<bool> used{false};

}  // namespace

bool records_blocks() { return used.load(std::memory_order_relaxed); }

}  // namespace collector

using namespace collector;

// For a driver that was loaded first, and so may never call InitializeInjection.
EXPORTED void interop_prof_attach_cuda() {
  cuda::expect_unknown_contexts();
  InitializeInjection();
}

EXPORTED void interop_prof_begin_block() {
  used = true;
  quietly([] { set_capturing(true); });
}

// Waits for the queued work, and says whether it got to. Unlike an ending, it holds up no other thread.
EXPORTED bool interop_prof_end_block() {
  cuda::end_capture_range(kLastCorrelation);
  set_capturing(false);
  bool flushed = flush_until(now() + settings().exit_wait);
  cuda::end_capture_range(0);
  return flushed;
}
