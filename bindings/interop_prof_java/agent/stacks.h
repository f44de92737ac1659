// Writes each distinct Java stack once, whether a call or a sample met it.
#pragma once

#include <mutex>
#include <vector>

#include "agent.h"
#include "known_stacks.h"
#include "naming.h"

namespace jvm {

constexpr size_t kDeepestStack = 4096;

// Set as the agent starts.
inline const InteropProfCollector* recorder;

// A stack of one frame that says why there is no other. It is written at its first use.
class Reason {
 public:
  constexpr explicit Reason(const char* text) : frame{nullptr, text, nullptr, nullptr, 0} {}
  uint32_t stack();

  const InteropProfFrame frame;

 private:
  std::once_flag written_;
  uint32_t id_ = 0;
};

// 0 if it is new.
uint32_t find_stack(Stack stack);

// Naming is a step of its own, outside any lock, since the JVM may suspend a thread in any JVMTI call.
std::vector<NamedFrame> name_frames(jvmtiEnv* jvmti, Stack stack);
uint32_t add_stack(Stack stack, const std::vector<NamedFrame>& named);

}  // namespace jvm
