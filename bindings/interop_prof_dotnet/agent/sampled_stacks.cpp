#include "sampled_stacks.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <thread>

#include "code_maps.h"
#include "guest.h"
#include "managed.h"
#include "notifications.h"
#include "profiling_api.h"

namespace dotnet {
namespace {

constexpr uint32_t kNoMethod = 0x06000000;

}  // namespace

void SampledStacks::start_naming() {
  is_naming = true;
  std::thread([this] { collector::quietly([this] { name_for_ever(); }); }).detach();
}

// Null for code that was made at run time, which has no token.
const SampledStacks::Position* SampledStacks::position_of(RawFrame frame) {
  auto [entry, is_new] = by_address_.try_emplace({frame.function, frame.address}, nullptr);
  uintptr_t type, module;
  uint32_t token;
  if (is_new && call(info, kGetFunctionInfo, frame.function, &type, &module, &token) == kOk && token > kNoMethod)
    entry->second = &*positions_.emplace(life_of(module), token, il_offset(frame.address)).first;
  return entry->second;
}

uint32_t SampledStacks::id_of(const RawFrame* frames, size_t depth) {
  if (unloads_ != unloads()) by_address_.clear(), unloads_ = unloads();
  Positions positions;
  for (size_t index = 0; index < depth; ++index)
    if (const Position* position = position_of(frames[index])) positions.push_back(position);
  if (positions.empty()) return 0;
  auto [entry, is_new] = ids_.try_emplace(std::move(positions), 0);
  if (!is_new) return entry->second;
  std::lock_guard lock(mutex_);
  unnamed_.emplace_back(&entry->first, entry->second = collector_.reserve_stack());
  ++unnamed_stacks;
  added_.notify_one();
  return entry->second;
}

void SampledStacks::name_for_ever() {
  naming_thread_ = syscall(SYS_gettid);
  pthread_setname_np(pthread_self(), "interop-prof");
  std::map<const Position*, Frame> named;
  for (;; --unnamed_stacks) {
    std::unique_lock lock(mutex_);
    added_.wait(lock, [this] { return !unnamed_.empty(); });
    auto [positions, id] = unnamed_.front();
    unnamed_.pop_front();
    lock.unlock();
    std::vector<InteropProfFrame> frames;
    for (const Position* position : *positions) {
      auto [entry, is_new] = named.try_emplace(position);
      auto [module, token, offset] = *position;
      if (is_new) entry->second = name_method(life_of(module.first) == module ? module.first : 0, token, offset);
      frames.push_back(split(entry->second));
    }
    collector_.name_stack(id, frames.data(), frames.size());
  }
}

}  // namespace dotnet
