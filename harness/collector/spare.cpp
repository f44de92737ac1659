#include "spare.h"

namespace collector {

Block Spare::exchange(const Block& spent, const Block& full) {
  if (state_.load(std::memory_order_acquire) == State::wanted) return unmap_block(spent), Block{};
  Block next = block_;
  block_ = spent;
  state_.store(State::wanted, std::memory_order_release);
  // If it came too late for the last turn, it would put the thread's calls out of order.
  return next.folder == full.folder && next.offset > full.offset ? next : (unmap_block(next), Block{});
}

bool Spare::refill(int kind, const char* file) {
  if (state_.load(std::memory_order_acquire) != State::wanted) return false;
  unmap_block(block_);
  block_ = map_block(current_folder(), kind, file, kLargestBlock);
  for (volatile char* page = block_.begin; page < block_.end; page += kFirstBlock) *page = 0;
  state_.store(State::ready, std::memory_order_release);
  return true;
}

}  // namespace collector
