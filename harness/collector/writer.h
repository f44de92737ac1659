// One thread's way into the spool. Appending takes no lock, no allocation and no system call, except
// when a block is full.
#pragma once

#include <atomic>
#include <string_view>
#include <vector>

#include "guest.h"
#include "spare.h"
#include "spool.h"

namespace collector {

class Writer {
 public:
  // The calling thread's. Null while this process is not recording.
  static Writer* get() {
    uint32_t folder = current_folder();
    return !folder ? nullptr : current_ && current_->folder() == folder ? current_ : move_to(folder);
  }
  // Makes none, so it is safe in a signal handler.
  static Writer* existing() { return current_; }
  static bool any_submitting();
  // A glance, which may be out of date at once.
  static void list_threads_in_calls(std::vector<uint32_t>& threads);
  // The flusher's job.
  static void refill_spares();

  // Copies a record into the spool, and returns it there. Null once recording has stopped.
  template <typename Record>
  Record* append(const Record& record) { return append(record, [](Record&) {}); }

  // `finish` changes the copy before it counts. Copying a record that was only just changed stalls the processor.
  template <typename Record, typename Finish>
  Record* append(const Record& record, Finish finish) {
    Block& block = blocks_[Record::kIndex];
    if (block.next == block.end && !renew(Record::kIndex, Record::kFile)) return nullptr;
    auto* slot = reinterpret_cast<Record*>(block.next);
    block.next += sizeof(Record);
    *slot = record;
    finish(*slot);
    __atomic_store_n(&slot->valid, 1, __ATOMIC_RELEASE);
    return slot;
  }

  // The id of a text, which is written out unless this thread used it lately. An empty one is 0.
  // Each `salt` gives it another id.
  uint32_t text(std::string_view text, uint64_t salt = 0, bool* is_new = nullptr);
  uint32_t text(const char* text) { return text ? this->text(std::string_view(text)) : 0; }

  uint32_t folder() const { return folder_.load(std::memory_order_relaxed); }

  // Held by code that points into its thread's blocks. Meanwhile the thread records nothing in a later folder.
  struct Pin {
    Pin() { ++pins_; }
    Pin(const Pin&) = delete;
    ~Pin() { --pins_; }
  };

  uint32_t thread = 0;
  int depth = 0;                        // how many recorded calls the thread is in
  std::atomic<bool> submitting{false};  // whether one of them hands work to a device
  ParametersRecord* parameters = nullptr;  // of its outermost call, or else free for the next
  uint32_t releases_seen = 0;
  uint8_t uses[256] = {};  // of each function since then, by its text id
  uint32_t stacks_written[256] = {};  // some that the folder is known to have

 private:
  struct RecentText {
    uint64_t hash;
    uint32_t id;
  };
  static constexpr size_t kRecentTexts = 1024;

  static Writer* adopt();
  static Writer* move_to(uint32_t folder);
  static void prepare() __attribute__((constructor));
  bool renew(int kind, const char* file);

  static inline thread_local Writer* current_ = nullptr;
  static inline thread_local int pins_ = 0;
  std::atomic<uint32_t> folder_{0};
  Block blocks_[kRecordKinds];
  Spare spare_calls_, spare_commands_;
  RecentText recent_[kRecentTexts][2] = {};
  std::atomic<bool> taken_{true};
  Writer* next_ = nullptr;
};

// Records something that happened to the collector itself.
void record_event(Event event, int64_t value = 0, std::string_view text = {});
void record_event(Event event, int64_t value, uint32_t text);

// Records that the profiler held up the program.
void record_overhead(uint64_t start, const char* what, uint64_t end = now());

}  // namespace collector
