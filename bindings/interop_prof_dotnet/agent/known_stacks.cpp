#include "known_stacks.h"

#include <pthread.h>

#include <algorithm>

#include "notifications.h"

namespace dotnet {

// A thread_local would be destroyed before the exit handlers, which may still call the driver.
KnownStacks& KnownStacks::get() {
  static const pthread_key_t key = [] {
    pthread_key_t made;
    if (pthread_key_create(&made, [](void* known) { delete static_cast<KnownStacks*>(known); })) throw std::bad_alloc();
    return made;
  }();
  auto* known = static_cast<KnownStacks*>(pthread_getspecific(key));
  if (!known) pthread_setspecific(key, known = new KnownStacks());
  return *known;
}

KnownStacks::KnownStacks() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return;
  void* start;
  size_t bytes;
  pthread_attr_getstack(&attributes, &start, &bytes);
  pthread_attr_destroy(&attributes);
  bottom = static_cast<Address>(start);
  top = bottom + bytes / sizeof *bottom;
}

uint32_t KnownStacks::find(Address pointer) {
  if (unloads_ != unloads()) forget();  // New code may have the addresses of the old.
  auto candidates = by_pointer_.find(pointer);
  if (candidates == by_pointer_.end()) return 0;
  // The newest come first, because the oldest are in code that the JIT has since replaced.
  for (auto known = candidates->second.rbegin(); known != candidates->second.rend(); ++known) {
    if (!known->telling.holds()) continue;
    auto differing = std::find_if(known->slots.begin(), known->slots.end(), [](Slot slot) { return !slot.holds(); });
    if (differing == known->slots.end()) return known->id;
    known->telling = *differing;
  }
  return 0;
}

void KnownStacks::remember(Address pointer, std::vector<Slot> slots, uint32_t id) {
  if (slots.empty() || slots.size() > kMostSlots) return;
  if (slot_count_ + slots.size() > kMostSlots) forget();
  slot_count_ += slots.size();
  slots.shrink_to_fit();
  by_pointer_[pointer].push_back({slots.front(), id, std::move(slots)});
}

void KnownStacks::forget() {
  unloads_ = unloads();
  by_pointer_.clear();
  slot_count_ = 0;
}

}  // namespace dotnet
