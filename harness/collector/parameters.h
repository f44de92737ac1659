// What a call was given. It is in the spool before the driver sees it, in case the call never returns.
#pragma once

#include <iterator>
#include <type_traits>

#include "records.h"

namespace collector {

struct Parameters {
  static constexpr size_t kMost = std::extent_v<decltype(ParametersRecord::values)>;

  template <typename... Values>
  void add(const Values&... each) {
    size_t place = count;
    ((place < kMost ? void(values[place++] = word(each)) : void()), ...);
    count = place;
  }

  template <typename Value>
  static uint64_t word(const Value& value) {
    if constexpr (std::is_pointer_v<Value> || std::is_integral_v<Value> || std::is_enum_v<Value>) return uint64_t(value);
    else return 0;
  }

  size_t count = 0;
  uint64_t values[kMost];  // Not cleared, since that would slow every launch.
};

}  // namespace collector
