// The stacks that one thread can recognise without the runtime. slots.h says how.
#pragma once

#include <cstddef>
#include <unordered_map>

#include "slots.h"

namespace dotnet {

class KnownStacks {
 public:
  // The calling thread's.
  static KnownStacks& get();

  // 0 for a new stack. It takes no lock and makes no system call, and allocates nothing.
  uint32_t find(Address pointer);

  // Counts a walk that gave this id, and says whether it is time to remember the stack. Remembering reads
  // the memory map, which costs as much as many walks, and most stacks are seen only once or twice.
  bool is_frequent(uint32_t id) { return ++walks_[id % kCounters] % kWalksBeforeRemembering == 0; }

  void remember(Address pointer, std::vector<Slot> slots, uint32_t id);

  // The thread's stack. Both are null if it is unknown.
  Address bottom = nullptr, top = nullptr;

 private:
  struct Known {
    Slot telling;  // the slot that differed last, which is likely to again
    uint32_t id;
    std::vector<Slot> slots;
  };
  static constexpr size_t kCounters = 1024, kWalksBeforeRemembering = 16;
  static constexpr size_t kMostSlots = (8 << 20) / sizeof(Slot);

  KnownStacks();
  void forget();

  std::unordered_map<Address, std::vector<Known>> by_pointer_;
  size_t slot_count_ = 0;
  uint64_t unloads_ = 0;
  uint8_t walks_[kCounters] = {};
};

}  // namespace dotnet
