// The id of each stack that has been written. Finding one takes no lock and no allocation.
//
// A stack is its methods' ids and bytecode offsets, which are the same in every tier of the JIT. HotSpot does
// not reuse the id of an unloaded method, so an entry never goes stale.
#pragma once

#include <jvmti.h>

#include <atomic>
#include <cstdint>
#include <mutex>
#include <vector>

namespace jvm {

struct Stack {
  const jvmtiFrameInfo* frames;  // innermost first
  size_t depth;
};

class KnownStacks {
 public:
  // 0 if it is not known.
  uint32_t find(Stack stack) const;

  // Calls `write` for the id, unless another thread has just added the same stack.
  template <typename Write>
  uint32_t add(Stack stack, Write&& write) {
    std::lock_guard lock(adding_);
    uint32_t id = find(stack);
    if (!id && (id = write())) insert(stack, id);
    return id;
  }

 private:
  struct Entry {
    uint64_t hash;
    uint32_t id;
    std::vector<jvmtiFrameInfo> frames;
  };
  // Open addressing, a power of two in size, and at most half full.
  using Slots = std::vector<std::atomic<const Entry*>>;

  void insert(Stack stack, uint32_t id);
  static void place(Slots& slots, const Entry* entry);

  std::atomic<Slots*> slots_{new Slots(256)};
  size_t count_ = 0;
  std::mutex adding_;
};

}  // namespace jvm
