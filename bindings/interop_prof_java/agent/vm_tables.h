// The tables in which HotSpot describes its own structures for debuggers. Another JVM has none.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace jvm {

class VmTables {
 public:
  explicit VmTables(void* library) : library_(library) {}

  std::optional<ptrdiff_t> offset(const char* type, const char* field) const;
  std::optional<uintptr_t> address(const char* type, const char* static_field) const;
  std::optional<size_t> size(const char* type) const;
  std::optional<int> constant(const char* name) const;
  void* function(const char* name) const;
  // Whether a boolean -XX flag is on.
  bool is_on(const char* flag) const;
  // Whether a -XX flag that takes a text has one.
  bool is_given(const char* flag) const;

 private:
  uintptr_t value_of(const char* flag) const;

  void* library_;
};

// The JVM's other threads may be writing it.
template <typename T = uintptr_t>
T peek(uintptr_t address) {
  return __atomic_load_n(reinterpret_cast<const T*>(address), __ATOMIC_ACQUIRE);
}

}  // namespace jvm
