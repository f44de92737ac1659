#include "command.h"

#include <algorithm>
#include <charconv>
#include <iterator>
#include <utility>

#include "agents.h"
#include "writer.h"

namespace collector {
namespace {

void add(Writer& writer, CommandRecord& record) {
  thread_local uint32_t parts = 0;
  record.part = ++parts;
  writer.append(record);
}

}  // namespace

Command::Command(CallRecord& call) : call_(call) { record_.api = call.api, record_.correlation = call.correlation, record_.op = call.op; }

Command& Command::on(const Stream& stream) {
  record_.stream = stream.id, record_.context = stream.context, record_.ordering = stream.ordering;
  return *this;
}

Command& Command::awaits(const void* event) {
  if (Writer* writer = awaited_ == std::size(record_.awaited) ? Writer::get() : nullptr) {
    CommandRecord first = record_;
    first.verb = Verb::more;
    add(*writer, first);
    std::fill_n(record_.awaited, std::exchange(awaited_, 0), 0);
  }
  if (awaited_ < std::size(record_.awaited)) record_.awaited[awaited_++] = uint64_t(event);
  return *this;
}

Command& Command::box(const End& source, const End& target, const Extent& extent) {
  from(source.memory, source.offset).to(target.memory, target.offset);
  record_.bytes = extent.width * extent.height * extent.depth;
  numbers("extent", {int64_t(extent.width), int64_t(extent.height), int64_t(extent.depth)});
  describe("from_origin", "from_pitch", source, extent), describe("to_origin", "to_pitch", target, extent);
  return *this;
}

// Bindings differ in what they pass for a pitch that leaves no gap, or that nothing is multiplied by.
void Command::describe(std::string_view origin, std::string_view pitch, const End& end, const Extent& extent) {
  numbers(origin, {int64_t(end.origin[0]), int64_t(end.origin[1]), int64_t(end.origin[2])});
  bool has_slices = extent.depth > 1 || end.origin[2], has_rows = has_slices || extent.height > 1 || end.origin[1];
  uint64_t row = has_rows && end.pitch ? end.pitch : extent.width;
  if (has_slices && end.slice_pitch && end.slice_pitch != row * extent.height) numbers(pitch, {int64_t(row), int64_t(end.slice_pitch)});
  else if (row != extent.width) numbers(pitch, {int64_t(row)});
}

void Command::append(std::string_view text) { length_ += text.copy(terms_ + length_, sizeof terms_ - length_); }

void Command::append(uint64_t number, int base, int least_digits) {
  char digits[24];
  int count = std::to_chars(digits, std::end(digits), number, base).ptr - digits;
  append(std::string_view("0", count < least_digits)), append({digits, size_t(count)});
}

Command& Command::word(std::string_view key, std::string_view text) {
  return append(length_ ? " " : ""), append(key), append("="), append(text), *this;
}

Command& Command::numbers(std::string_view key, std::initializer_list<int64_t> values) {
  if (std::all_of(values.begin(), values.end(), [](int64_t each) { return each == 0; })) return *this;
  word(key, "");
  for (const int64_t& each : values)
    append(&each == values.begin() ? "" : ","), append(each < 0 ? "-" : ""), append(each < 0 ? -uint64_t(each) : each, 10);
  return *this;
}

Command& Command::flags(std::string_view key, uint64_t bits, std::initializer_list<Flag> names) {
  if (!bits) return *this;
  word(key, "");
  for (auto [bit, name] : names)
    if (bits & bit) append(name), append((bits &= ~bit) ? "," : "");
  if (bits) append("0x"), append(bits, 16);
  return *this;
}

// As a little-endian number, like a kernel's argument.
Command& Command::value(const void* bytes, size_t size) {
  word("value", "0x");
  while (size) append(static_cast<const unsigned char*>(bytes)[--size], 16, 2);
  return *this;
}

void Command::write() {
  Writer* writer = Writer::get();
  if (!writer || call_.api == Api::none) return;
  // A program may poll, or record events, far more often than it does anything else, and no report shows those.
  bool is_shown = record_.verb != Verb::observe && (record_.verb != Verb::mark || awaited_);
  if (!record_.stack && is_shown) record_.stack = call_.stack ? call_.stack : current_stack();
  record_.terms = writer->text({terms_, length_});
  add(*writer, record_);
}

}  // namespace collector
