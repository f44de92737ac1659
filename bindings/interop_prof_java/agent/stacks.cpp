#include "stacks.h"

#include <algorithm>

#include "guest.h"

namespace jvm {

uint32_t Reason::stack() {
  std::call_once(written_, [this] { id_ = recorder->add_stack(&frame, 1); });
  return id_;
}

uint32_t find_stack(Stack stack) { return collector::immortal<KnownStacks>().find(stack); }

std::vector<NamedFrame> name_frames(jvmtiEnv* jvmti, Stack stack) {
  std::vector<NamedFrame> named;
  for (size_t depth = 0; depth < std::min(stack.depth, kDeepestStack); ++depth)
    named.push_back(name_frame(jvmti, stack.frames[depth]));
  return named;
}

uint32_t add_stack(Stack stack, const std::vector<NamedFrame>& named) {
  std::vector<InteropProfFrame> frames;
  for (const NamedFrame& frame : named)
    frames.push_back({frame.type.c_str(), frame.method.c_str(), frame.file.c_str(), frame.detail.c_str(), frame.line});
  if (stack.depth > kDeepestStack) frames.push_back({nullptr, "deeper than 4096 frames", nullptr, nullptr, 0});
  return collector::immortal<KnownStacks>().add(stack, [&] { return recorder->add_stack(frames.data(), frames.size()); });
}

}  // namespace jvm
