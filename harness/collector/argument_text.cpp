#include "argument_text.h"

#include "writer.h"

namespace collector {

void Arguments::add(const void* bytes, size_t size, std::string_view note) {
  for (unsigned char byte : std::string_view(static_cast<const char*>(bytes), size))
    text_.append({"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]});
  if (!note.empty()) text_.append("!").append(note);
  text_ += ';';
}

uint32_t Arguments::record() const {
  Writer* writer = Writer::get();
  return writer ? writer->text(text_) : 0;
}

// A loop may make the same mistake a million times.
void record_wrong_size(const std::string& what) {
  static std::atomic<size_t> last{0};
  static std::atomic<int> count{0};
  size_t hash = std::hash<std::string>()(what);
  if (last.exchange(hash) != hash && ++count <= 100) record_event(Event::argument_size, 0, what);
}

}  // namespace collector
