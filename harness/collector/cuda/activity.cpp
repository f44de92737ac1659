// CUPTI completes a record once the GPU has done the work, whether or not anyone synchronises, and also
// as a context is destroyed. So the collector never synchronises: it asks for buffers until CUPTI holds
// none. That cannot hang on a kernel, break a stream capture or touch a context that is gone.
#include "cuda/activity.h"

#include <mutex>
#include <utility>

#include "cuda/callbacks.h"
#include "cuda/contexts.h"
#include "cuda/libraries.h"
#include "cuda/submissions.h"
#include "cuda/timings.h"
#include "guest.h"
#include "writer.h"

namespace collector::cuda {
namespace {

// CUPTI keeps a buffer, one for each thread, while any record in it is unfinished. The size is what
// SIGKILL can take with that record: about 150 kernels.
constexpr size_t kBufferSize = 32 * 1024;

// With this many submissions in a round, buffers soon fill, and CUPTI hands over full ones by itself. Those
// of threads that have gone quiet are then fetched only once in so many rounds.
constexpr uint64_t kBusy = 16;
constexpr unsigned kBusyRounds = 100;
// How long other threads are held while a submission returns. A slower one is waiting for the GPU.
constexpr uint64_t kPatience = kMillisecond / 10, kLastPatience = 20 * kMillisecond;

// Buffers are used again, so a steady stream of launches allocates none.
union Buffer {
  Buffer* next_free;
  alignas(8) uint8_t bytes[kBufferSize];
};

std::mutex pool_mutex;
Buffer* pool = nullptr;
std::atomic<int> held{0};

void CUPTIAPI lend_buffer(uint8_t** bytes, size_t* size, size_t* most_records) {
  std::lock_guard lock(pool_mutex);
  Buffer* buffer = pool;
  if (buffer) pool = buffer->next_free;
  else buffer = new (std::nothrow) Buffer;
  held += buffer != nullptr;
  *bytes = buffer ? buffer->bytes : nullptr;  // Without one, CUPTI counts its records as dropped.
  *size = buffer ? kBufferSize : 0;
  *most_records = 0;
}

void record_drops(CUcontext context, uint32_t stream) {
  size_t dropped = 0;
  cupti.cuptiActivityGetNumDroppedRecords(context, stream, &dropped);
  if (dropped) record_event(Event::records_dropped, dropped);
}

void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t* bytes, size_t, size_t used) {
  quietly([&] {
    CUpti_Activity* record = nullptr;
    if (Writer* writer = Writer::get())
      while (used && cupti.cuptiActivityGetNextRecord(bytes, used, &record) == CUPTI_SUCCESS)
        record_activity(*writer, *record);
    record_drops(context, stream);
  });
  if (!bytes) return;
  std::lock_guard lock(pool_mutex);
  auto* buffer = reinterpret_cast<Buffer*>(bytes);
  buffer->next_free = pool;
  pool = buffer;
  --held;
}

bool collect() {
  if (!held) return true;
  if (Interval interval(kPatience); interval.is_clear()) cupti.cuptiActivityFlushAll(0);
  return !held;
}

void poll() {
  static uint64_t so_far = 0;
  static unsigned busy_rounds = 0;
  uint64_t before = std::exchange(so_far, submissions());
  if (so_far - before < kBusy || ++busy_rounds % kBusyRounds == 0) collect();
}

// A forced flush returns unfinished records too, without their times, and they never come again. It is the
// last chance, so it goes ahead even if a thread is stuck in a submission.
void abandon() {
  if (!held) return;
  Interval interval(kLastPatience);
  cupti.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
}

void hasten() {
  if (!held) return;
  look_for_faults();
  salvage_after_fault();
}

}  // namespace

const Source kActivity = {poll, collect, hasten, abandon, audit_callbacks};

void salvage_after_fault() {
  if (every_context_faulted()) abandon();
}

void time_kernels(bool on) {
  (on ? cupti.cuptiActivityEnable : cupti.cuptiActivityDisable)(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
}

CUptiResult start_activity() {
  // By default the GPU writes its timestamps to device memory, which cannot be read after a fault: the
  // kernels before the faulty one would lose theirs. Confidential-computing devices refuse this setting.
  uint8_t pinned = 1;
  size_t size = sizeof pinned;
  cupti.cuptiActivitySetAttribute(CUPTI_ACTIVITY_ATTR_MEM_ALLOCATION_TYPE_HOST_PINNED, &size, &pinned);
  if (CUptiResult result = cupti.cuptiActivityRegisterTimestampCallback(now)) return result;
  if (CUptiResult result = cupti.cuptiActivityRegisterCallbacks(lend_buffer, take_buffer)) return result;
  if (CUptiResult result = cupti.cuptiActivityFlushPeriod(kFlushPeriod / kMillisecond)) return result;
  for (auto kind : {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
                    CUPTI_ACTIVITY_KIND_MEMSET, CUPTI_ACTIVITY_KIND_DEVICE})
    if (CUptiResult result = cupti.cuptiActivityEnable(kind)) return result;
  return CUPTI_SUCCESS;
}

}  // namespace collector::cuda
