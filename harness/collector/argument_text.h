// A launch's arguments, for --capture-args. They are stored as one text, so that a loop which passes the
// same values stores them once: "=", then for each argument its bytes in hexadecimal, a "!" and a note
// if there is one, and a ";".
#pragma once

#include <cstdint>
#include <string>

namespace collector {

class Arguments {
 public:
  void add(const void* bytes, size_t size, std::string_view note = {});
  // Its id among the texts.
  uint32_t record() const;

 private:
  std::string text_ = "=";
};

// Says that a program passed an argument of the wrong size, in words that follow "passed".
void record_wrong_size(const std::string& what);

}  // namespace collector
