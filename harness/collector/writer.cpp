#include "writer.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <utility>

#include "guest.h"

namespace collector {
namespace {

// Writers are never freed. A new thread takes over one whose thread has ended, with its blocks.
std::atomic<Writer*> writers{nullptr};
std::atomic<uint32_t> last_text{0};
pthread_key_t thread_end;

// A thread gets spares once it has filled a block of this size, with about a thousand calls behind it.
constexpr size_t kBusyBlock = 32 * 1024;
// Enough for 800,000 calls a second. Beyond that threads help themselves, and timings are not kept waiting.
constexpr int kSparesInARound = 2;

}  // namespace

void Writer::prepare() {
  pthread_atfork(nullptr, nullptr, [] { writers = current_ = nullptr; });
}

Writer* Writer::adopt() {
  [[maybe_unused]] static int made = pthread_key_create(&thread_end, [](void* writer) {
    current_ = nullptr;
    static_cast<Writer*>(writer)->submitting = false;
    static_cast<Writer*>(writer)->taken_ = false;
  });
  Writer* writer = writers;
  while (writer && writer->taken_.exchange(true)) writer = writer->next_;
  if (!writer) {
    writer = new (std::nothrow) Writer();
    if (!writer) return stop_recording(ENOMEM), nullptr;
    writer->next_ = writers;
    while (!writers.compare_exchange_weak(writer->next_, writer)) {
    }
  }
  writer->thread = syscall(SYS_gettid);
  writer->depth = 0;
  writer->releases_seen = UINT32_MAX;
  if (made == 0) pthread_setspecific(thread_end, writer);
  return current_ = writer;
}

Writer* Writer::move_to(uint32_t folder) {
  if (current_ && pins_) return nullptr;
  Writer* writer = current_ ? current_ : adopt();
  if (!writer || writer->folder() == folder) return writer;
  if (writer->folder()) {
    for (Block& block : writer->blocks_) unmap_block(std::exchange(block, {}));
    memset(writer->recent_, 0, sizeof writer->recent_);
    memset(writer->stacks_written, 0, sizeof writer->stacks_written);
    writer->depth = 0, writer->submitting = false, writer->parameters = nullptr, writer->releases_seen = UINT32_MAX;
  }
  writer->folder_ = folder;
  return writer;
}

bool Writer::any_submitting() {
  for (Writer* writer = writers; writer; writer = writer->next_)
    if (writer->submitting && writer->folder() == current_folder()) return true;
  return false;
}

void Writer::list_threads_in_calls(std::vector<uint32_t>& threads) {
  threads.clear();
  for (Writer* writer = writers; writer; writer = writer->next_)
    if (writer->taken_ && writer->folder() == current_folder() && __atomic_load_n(&writer->depth, __ATOMIC_RELAXED) > 0)
      threads.push_back(writer->thread);
}

void Writer::refill_spares() {
  int left = kSparesInARound;
  for (Writer* writer = writers; writer && left > 0 && recording(); writer = writer->next_)
    left -= writer->spare_calls_.refill(CallRecord::kIndex, CallRecord::kFile) +
            writer->spare_commands_.refill(CommandRecord::kIndex, CommandRecord::kFile);
}

bool Writer::renew(int kind, const char* file) {
  if (folder() != current_folder()) return false;
  Block& block = blocks_[kind];
  Block full = std::exchange(block, {});
  size_t size = full.end - full.begin;
  bool of_calls = kind == CallRecord::kIndex;
  // A call's record is finished on return, so it must stay mapped under any call nested in it.
  Block spent = of_calls && depth > 0 ? Block{} : full;
  Spare* spare = of_calls ? &spare_calls_ : kind == CommandRecord::kIndex ? &spare_commands_ : nullptr;
  if (spare && size >= kBusyBlock) block = spare->exchange(spent, full);
  else unmap_block(spent);
  if (!block.begin) block = map_block(folder(), kind, file, std::clamp(2 * size, kFirstBlock, kLargestBlock));
  if (!block.begin && folder() == current_folder()) stop_recording(errno);
  return block.begin;
}

uint32_t Writer::text(std::string_view text, uint64_t salt, bool* is_new) {
  if (text.empty()) return 0;
  uint64_t hash = std::hash<std::string_view>()(text) ^ salt;
  auto& recent = recent_[hash % kRecentTexts];
  for (const RecentText& entry : recent)
    if (entry.hash == hash) return entry.id;
  if (is_new) *is_new = true;
  recent[1] = recent[0];
  recent[0] = {hash, ++last_text};
  for (size_t piece = 0; !text.empty() && piece <= UINT16_MAX; ++piece) {
    TextRecord record{};
    record.id = recent[0].id;
    record.piece = piece;
    text.remove_prefix(text.copy(record.bytes, sizeof record.bytes));
    append(record);
  }
  return recent[0].id;
}

void record_event(Event event, int64_t value, std::string_view text) {
  if (Writer* writer = Writer::get()) record_event(event, value, writer->text(text));
}

void record_event(Event event, int64_t value, uint32_t text) {
  Writer* writer = Writer::get();
  if (!writer) return;
  EventRecord record{};
  record.time = now();
  record.event = event;
  record.value = value;
  record.text = text;
  writer->append(record);
}

void record_overhead(uint64_t start, const char* what, uint64_t end) {
  Writer* writer = Writer::get();
  if (!writer) return;
  OverheadRecord record{};
  record.start = start, record.end = end, record.what = writer->text(what);
  writer->append(record);
}

}  // namespace collector
