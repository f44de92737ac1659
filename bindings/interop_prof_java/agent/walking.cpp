#include "walking.h"

#include <pthread.h>

#include <algorithm>
#include <cstdlib>

#include "attaching.h"
#include "guest.h"
#include "known_stacks.h"
#include "naming.h"

namespace jvm {
namespace {

constexpr size_t kDeepest = 4096;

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

Reason not_attached{"JVM not ready"}, ended{"JVM has ended"}, unknown_thread{"thread unknown to the JVM"},
    critical_downcall{"critical downcall"}, no_frames{"no Java frames"}, no_memory{"no memory to walk the stack"},
    refused{"JVM refused to walk the stack"}, too_deep{"deeper than 4096 frames"};

const InteropProfCollector* recorder;
pthread_key_t buffers;

uint32_t Reason::stack() {
  std::call_once(written_, [this] { id_ = recorder->add_stack(&frame, 1); });
  return id_;
}

// Too large for a stack that may be nearly used up. Not `thread_local`, because a library that is loaded this
// late may find no static thread-local space left.
jvmtiFrameInfo* thread_buffer() {
  void* buffer = pthread_getspecific(buffers);
  if (!buffer) {
    buffer = malloc((kDeepest + 1) * sizeof(jvmtiFrameInfo));
    if (pthread_setspecific(buffers, buffer) != 0) return free(buffer), nullptr;
  }
  return static_cast<jvmtiFrameInfo*>(buffer);
}

// Naming comes before the lock is taken, since the JVM may suspend a thread in any JVMTI call.
uint32_t add(KnownStacks& known, jvmtiEnv* jvmti, Stack stack) {
  std::vector<NamedFrame> named;
  for (size_t depth = 0; depth < std::min(stack.depth, kDeepest); ++depth)
    named.push_back(name_frame(jvmti, stack.frames[depth]));
  std::vector<InteropProfFrame> frames;
  for (const NamedFrame& frame : named)
    frames.push_back({frame.type.c_str(), frame.method.c_str(), frame.file.c_str(), frame.detail.c_str(), frame.line});
  if (stack.depth > kDeepest) frames.push_back(too_deep.frame);
  return known.add(stack, [&] { return recorder->add_stack(frames.data(), frames.size()); });
}

uint32_t walk(jvmtiEnv* jvmti) {
  jvmtiFrameInfo* frames = thread_buffer();
  if (!frames) return no_memory.stack();
  jint depth = 0;
  jvmtiError error = jvmti->GetStackTrace(nullptr, 0, kDeepest + 1, frames, &depth);
  if (error != JVMTI_ERROR_NONE) return (error == JVMTI_ERROR_WRONG_PHASE ? ended : refused).stack();
  if (depth == 0) return no_frames.stack();
  frames[kDeepest] = {};  // It only shows that there are more.
  auto& known = collector::immortal<KnownStacks>();
  Stack stack{frames, size_t(depth)};
  uint32_t id = known.find(stack);
  return id ? id : add(known, jvmti, stack);
}

uint32_t walk_if_safe() {
  const Jvm* jvm = attached();
  if (!jvm) return not_attached.stack();
  KeepAlive keep_alive;
  if (keep_alive.too_late()) return ended.stack();
  JNIEnv* jni;  // GetEnv only reads a thread-local variable.
  if (jvm->vm->GetEnv(reinterpret_cast<void**>(&jni), JNI_VERSION_1_8) != JNI_OK) return unknown_thread.stack();
  return jvm->states.is_in_native(jni) ? walk(jvm->jvmti) : critical_downcall.stack();
}

uint32_t current_stack() {
  uint32_t id = 0;
  collector::quietly([&] { id = walk_if_safe(); });
  return id;
}

}  // namespace

InteropProfWalker make_walker(const InteropProfCollector& collector) {
  recorder = &collector;
  if (pthread_key_create(&buffers, free) == 0) return current_stack;
  collector.no_call_sites("the process has used up its thread-specific keys. Find the library that leaks them");
  return nullptr;
}

}  // namespace jvm
