#include "walking.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>

#include "attaching.h"
#include "fingerprints.h"
#include "guest.h"
#include "recognising.h"
#include "stacks.h"

namespace jvm {
namespace {

Reason not_attached{"JVM not ready"}, ended{"JVM has ended"}, unknown_thread{"thread unknown to the JVM"},
    critical_downcall{"critical downcall"}, no_frames{"no Java frames"}, no_memory{"no memory to walk the stack"},
    refused{"JVM refused to walk the stack"};

pthread_key_t workspaces;

// Too large for a stack that may be nearly used up. Not `thread_local`, because a library that is loaded this
// late may find no static thread-local space left.
struct Workspace {
  unsigned recognitions;
  jvmtiFrameInfo fingerprint[kDeepestStack], frames[kDeepestStack + 1];
};

Workspace* thread_workspace(const Jvm& jvm) {
  auto* space = static_cast<Workspace*>(pthread_getspecific(workspaces));
  if (space || !(space = static_cast<Workspace*>(malloc(sizeof *space)))) return space;
  if (pthread_setspecific(workspaces, space) != 0) return free(space), nullptr;
  space->recognitions = 0;
  recorder->name_thread(syscall(SYS_gettid), name_of_thread(jvm.jvmti, nullptr).c_str());
  return space;
}

uint32_t add(const Jvm& jvm, Stack stack) {
  uint64_t start = collector::now();
  std::vector<NamedFrame> named;
  auto name = [&] { named = name_frames(jvm.jvmti, stack); };
  jvm.naming_thread ? jvm.naming_thread->run(name) : name();
  uint32_t id = add_stack(stack, named);
  recorder->add_overhead(start, "naming call sites");
  return id;
}

uint32_t walk(const Jvm& jvm, jvmtiFrameInfo* frames, Stack fingerprint) {
  jint depth = 0;
  jvmtiError error = jvm.jvmti->GetStackTrace(nullptr, 0, kDeepestStack + 1, frames, &depth);
  if (error != JVMTI_ERROR_NONE) return (error == JVMTI_ERROR_WRONG_PHASE ? ended : refused).stack();
  if (depth == 0) return no_frames.stack();
  frames[kDeepestStack] = {};  // It only shows that there are more.
  Stack stack{frames, size_t(depth)};
  uint32_t id = find_stack(stack);
  if (!id) id = add(jvm, stack);
  collector::immortal<Recogniser>().learn(fingerprint, id);
  return id;
}

uint32_t recognise_or_walk(const Jvm& jvm, JNIEnv* jni) {
  Workspace* space = thread_workspace(jvm);
  if (!space) return no_memory.stack();
  const auto& recogniser = collector::immortal<Recogniser>();
  Stack fingerprint{space->fingerprint, 0};
  if (uintptr_t thread = jvm.states.record_of(jni); thread && jvm.layout && recogniser.is_trusted())
    fingerprint.depth = take_fingerprint(*jvm.layout, thread, space->fingerprint, kDeepestStack);
  uint32_t id = recogniser.find(fingerprint);
  if (id && ++space->recognitions % Recogniser::kCheckEvery != 0) return id;
  return walk(jvm, space->frames, fingerprint);
}

uint32_t walk_if_safe() {
  const Jvm* jvm = attached();
  if (!jvm) return not_attached.stack();
  KeepAlive keep_alive;
  if (keep_alive.too_late()) return ended.stack();
  JNIEnv* jni;  // GetEnv only reads a thread-local variable.
  if (jvm->vm->GetEnv(reinterpret_cast<void**>(&jni), JNI_VERSION_1_8) != JNI_OK) return unknown_thread.stack();
  return jvm->states.is_in_native(jni) ? recognise_or_walk(*jvm, jni) : critical_downcall.stack();
}

uint32_t current_stack() {
  uint32_t id = 0;
  collector::quietly([&] { id = walk_if_safe(); });
  return id;
}

}  // namespace

InteropProfWalker make_walker(const InteropProfCollector& collector) {
  if (pthread_key_create(&workspaces, free) == 0) return current_stack;
  collector.no_call_sites("the process has used up its thread-specific keys. Find the library that leaks them");
  return nullptr;
}

}  // namespace jvm
