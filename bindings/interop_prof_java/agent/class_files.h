// The encodings of a class file, in which JVMTI answers.
#pragma once

#include <string>
#include <string_view>

namespace jvm {

// From modified UTF-8. NUL and an unpaired surrogate become U+FFFD.
std::string to_utf8(std::string_view modified);

// The JSR 45 source map among the texts of a constant pool, in modified UTF-8. Empty if there is none.
std::string find_source_map(std::string_view pool);

inline bool ends_with(std::string_view text, std::string_view end) {
  return text.size() >= end.size() && text.substr(text.size() - end.size()) == end;
}

}  // namespace jvm
