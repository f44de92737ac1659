// Gives sampled stacks their ids at once, and their names once that has started. Names and lines come from managed code, which
// the sampling thread must never run, so a second thread does that.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <tuple>

#include "notifications.h"
#include "stacks.h"

namespace dotnet {

struct RawFrame {
  uintptr_t function, address;
};

// It is never destroyed. Only the sampling thread asks it for ids.
class SampledStacks {
 public:
  explicit SampledStacks(const InteropProfCollector& collector) : collector_(collector) {}

  void start_naming();

  // The frames' code must not be unloaded meanwhile. 0 if none of them is a method's.
  uint32_t id_of(const RawFrame* frames, size_t depth);
  uint32_t failure(const char* why) { return stack_id(collector_, {reason(why)}); }

  // The kernel's id for it.
  uint32_t naming_thread() const { return naming_thread_; }

 private:
  // A module, a method's token and an offset into its IL, or -1. They outlast the code.
  using Position = std::tuple<ModuleLife, uint32_t, int32_t>;
  using Positions = std::vector<const Position*>;

  const Position* position_of(RawFrame frame);
  void name_for_ever();

  const InteropProfCollector& collector_;
  uint64_t unloads_ = 0;
  std::set<Position> positions_;
  std::map<std::pair<uintptr_t, uintptr_t>, const Position*> by_address_;
  std::map<Positions, uint32_t> ids_;

  std::mutex mutex_;
  std::condition_variable added_;
  std::deque<std::pair<const Positions*, uint32_t>> unnamed_;
  std::atomic<uint32_t> naming_thread_{0};
};

}  // namespace dotnet
