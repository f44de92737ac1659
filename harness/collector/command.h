// What a call asked for, beyond its size, in terms that both APIs share. Baselines and the search for races are
// made from these. The table `commands` in runfile/formats/2.sql says what each field means.
#pragma once

#include <initializer_list>
#include <string_view>

#include "records.h"

namespace collector {

struct Stream {
  uint32_t id = 0, context = 0;
  Ordering ordering = Ordering::none;
};

// One end of a copy. Along x, all is in bytes. A pitch of 0 leaves no gap.
struct End {
  uint64_t memory = 0, offset = 0;
  uint64_t origin[3] = {};
  uint64_t pitch = 0, slice_pitch = 0;
};

struct Extent {
  uint64_t width, height, depth;
};

struct Flag {
  uint64_t bit;
  const char* name;
};

// Filled in once the call has succeeded. It takes no heap allocation.
class Command {
 public:
  explicit Command(CallRecord& call);

  CommandRecord* operator->() { return &record_; }
  CallRecord& call() { return call_; }

  Command& is(Verb verb) { return record_.verb = verb, *this; }
  Command& on(const Stream& stream);
  Command& blocks(Blocks how) { return record_.blocks = how, *this; }
  Command& gives(const void* event) { return record_.event = uint64_t(event), *this; }
  Command& awaits(const void* event);

  template <typename Memory>
  Command& from(Memory memory, uint64_t offset = 0) { return record_.source = uint64_t(memory), record_.source_offset = offset, *this; }
  template <typename Memory>
  Command& to(Memory memory, uint64_t offset = 0) { return record_.target = uint64_t(memory), record_.target_offset = offset, *this; }
  Command& box(const End& source, const End& target, const Extent& extent);

  // Each adds a term. `flags` and `numbers` add none that would be all zeros.
  Command& word(std::string_view key, std::string_view text);
  Command& numbers(std::string_view key, std::initializer_list<int64_t> values);
  Command& flags(std::string_view key, uint64_t bits, std::initializer_list<Flag> names);
  Command& value(const void* bytes, size_t size);

  void write();

 private:
  void append(std::string_view text);
  void append(uint64_t number, int base, int least_digits = 1);
  void describe(std::string_view origin, std::string_view pitch, const End& end, const Extent& extent);

  CallRecord& call_;
  CommandRecord record_{};
  size_t awaited_ = 0, length_ = 0;
  char terms_[400];
};

}  // namespace collector
