#include "class_files.h"

#include <classfile_constants.h>

#include <algorithm>
#include <cstdint>

namespace jvm {
namespace {

constexpr std::string_view kNul = "\xc0\x80", kReplacement = "\xef\xbf\xbd";

// The UTF-16 surrogate that the text starts with, or 0.
char32_t surrogate(std::string_view text) {
  if (text.size() < 3 || uint8_t(text[0]) != 0xed || uint8_t(text[1]) < 0xa0) return 0;
  return 0xd000 | (text[1] & 0x3f) << 6 | (text[2] & 0x3f);
}

std::string join_surrogates(char32_t high, char32_t low) {
  char32_t code = 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
  auto continuation = [&](int shift) { return char(0x80 | (code >> shift & 0x3f)); };
  return {char(0xf0 | code >> 18), continuation(12), continuation(6), continuation(0)};
}

// With its tag. The pool has at least three bytes.
size_t constant_size(std::string_view pool) {
  switch (pool[0]) {
    case JVM_CONSTANT_Utf8:
      return 3 + (uint8_t(pool[1]) << 8 | uint8_t(pool[2]));
    case JVM_CONSTANT_Class:
    case JVM_CONSTANT_String:
    case JVM_CONSTANT_MethodType:
      return 3;
    case JVM_CONSTANT_MethodHandle:
      return 4;
    case JVM_CONSTANT_Long:
    case JVM_CONSTANT_Double:
      return 9;
    default:
      return 5;
  }
}

}  // namespace

std::string to_utf8(std::string_view modified) {
  std::string result;
  auto put = [&](std::string_view text, size_t used) { result += text, modified.remove_prefix(used); };
  while (!modified.empty()) {
    char32_t first = surrogate(modified), second = first ? surrogate(modified.substr(3)) : 0;
    if (first < 0xdc00 && second >= 0xdc00)
      put(join_surrogates(first, second), 6);
    else if (first)
      put(kReplacement, 3);
    else if (modified.substr(0, 2) == kNul)
      put(kReplacement, 2);
    else
      put(modified.substr(0, 1), 1);
  }
  return result;
}

// A map that is longer than one text can be goes on in the next ones.
std::string find_source_map(std::string_view pool) {
  std::string map;
  for (size_t size; pool.size() >= 3; pool.remove_prefix(size)) {
    size = std::min(constant_size(pool), pool.size());
    if (pool[0] != JVM_CONSTANT_Utf8) continue;
    std::string_view text = pool.substr(3, size - 3);
    if (!map.empty() || text.substr(0, 5) == "SMAP\n") map += text;
    if (ends_with(map, "*E\n")) return map;
  }
  return "";
}

}  // namespace jvm
