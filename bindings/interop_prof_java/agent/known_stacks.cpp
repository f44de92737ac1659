#include "known_stacks.h"

#include <algorithm>

namespace jvm {
namespace {

uint64_t hash_of(Stack stack) {
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  uint64_t hash = 0;
  for (size_t depth = 0; depth < stack.depth; ++depth) {
    const jvmtiFrameInfo& frame = stack.frames[depth];
    hash = (hash ^ reinterpret_cast<uintptr_t>(frame.method) ^ uint64_t(frame.location) << 48) * kGoldenRatio;
    hash ^= hash >> 32;
  }
  return hash;
}

bool same(const std::vector<jvmtiFrameInfo>& known, Stack stack) {
  auto same_frame = [](const auto& a, const auto& b) { return a.method == b.method && a.location == b.location; };
  return std::equal(known.begin(), known.end(), stack.frames, stack.frames + stack.depth, same_frame);
}

}  // namespace

uint32_t KnownStacks::find(Stack stack) const {
  const Slots& slots = *slots_.load(std::memory_order_acquire);
  uint64_t hash = hash_of(stack);
  for (size_t index = hash;; ++index) {
    const Entry* entry = slots[index & (slots.size() - 1)].load(std::memory_order_acquire);
    if (!entry) return 0;
    if (entry->hash == hash && same(entry->frames, stack)) return entry->id;
  }
}

void KnownStacks::insert(Stack stack, uint32_t id) {
  if (const Slots& old = *slots_; 2 * (count_ + 1) > old.size()) {
    auto* larger = new Slots(2 * old.size());
    for (const Entry* entry : old)
      if (entry) place(*larger, entry);
    slots_ = larger;  // The old slots are never freed, because another thread may be reading them.
  }
  place(*slots_, new Entry{hash_of(stack), id, {stack.frames, stack.frames + stack.depth}});
  ++count_;
}

void KnownStacks::place(Slots& slots, const Entry* entry) {
  size_t mask = slots.size() - 1, index = entry->hash & mask;
  while (slots[index]) index = (index + 1) & mask;
  slots[index] = entry;
}

}  // namespace jvm
