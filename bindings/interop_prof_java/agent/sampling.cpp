#include "sampling.h"

#include <algorithm>
#include <cstring>

#include "guest.h"
#include "signalled_walks.h"
#include "stacks.h"

namespace jvm {
namespace {

constexpr jint kDeepest = 512, kMostReferences = 32768;
// A thread walks its own stack in less. Any more is the time that it, or the sampler, waited for a processor.
constexpr uint64_t kLongestHandshake = 20'000;

struct Sampling {
  const InteropProfCollector* collector;
  const Jvm* jvm;
  JNIEnv* jni;
  jthread self;
  jfieldID record;                  // Thread.eetop, which is 0 before a thread starts and once it ends
  ptrdiff_t os_thread, kernels_id;  // the way from there to the kernel's id
  jvmtiExtensionFunction mounted_thread;
  bool stops_every_thread, signals;
  jvmtiFrameInfo frames[kDeepest];
} sampling;

Reason refused{"JVM refused to walk the stack"};

// A thread's records are freed as it ends, so each word counts only if it still lives afterwards.
uint32_t kernels_id(jthread thread) {
  void* known = nullptr;
  if (sampling.jvm->jvmti->GetThreadLocalStorage(thread, &known) != JVMTI_ERROR_NONE || known) return uintptr_t(known);
  auto record = [&] { return sampling.jni->GetLongField(thread, sampling.record); };
  uintptr_t java_thread = record(), os_thread = java_thread ? peek(java_thread + sampling.os_thread) : 0;
  uintptr_t id = os_thread && record() ? peek<uint32_t>(os_thread + sampling.kernels_id) : 0;
  if (!record()) return 0;
  sampling.jvm->jvmti->SetThreadLocalStorage(thread, reinterpret_cast<void*>(id));
  sampling.collector->name_thread(id, name_of_thread(sampling.jvm->jvmti, thread).c_str());
  return id;
}

bool list(InteropProfThread* threads, size_t most, size_t* count) {
  KeepAlive keep_alive;
  if (keep_alive.too_late()) return false;
  JNIEnv* jni = sampling.jni;
  jni->PopLocalFrame(nullptr);
  jthread* all;
  jint size;
  if (jni->PushLocalFrame(kMostReferences) != JNI_OK || sampling.jvm->jvmti->GetAllThreads(&size, &all)) return false;
  for (jint index = 0; index < size && *count < most; ++index)
    if (uint32_t id = jni->IsSameObject(all[index], sampling.self) ? 0 : kernels_id(all[index]))
      threads[(*count)++] = {id, 0, all[index]};
  sampling.jvm->jvmti->Deallocate(reinterpret_cast<unsigned char*>(all));
  return true;
}

// A carrier's own stack leaves out the virtual thread that it runs.
jvmtiError walk_at_safepoint(jthread thread, Stack& stack) {
  jthread mounted = nullptr;
  if (sampling.mounted_thread) sampling.mounted_thread(sampling.jvm->jvmti, thread, &mounted);
  jint depth = 0;
  jvmtiError error = sampling.jvm->jvmti->GetStackTrace(mounted ? mounted : thread, 0, kDeepest, sampling.frames, &depth);
  stack = {sampling.frames, size_t(depth)};
  return error;
}

uint32_t stack_of(const InteropProfThread& listed, uint64_t& held) {
  auto thread = static_cast<jthread>(listed.handle);
  uint64_t start = collector::now();
  bool by_signal = sampling.signals && sampling.jvm->states.is_in_java(sampling.jni->GetLongField(thread, sampling.record));
  Stack stack = by_signal ? walk_by_signal(listed.id) : Stack{};
  jvmtiError error = stack.depth ? JVMTI_ERROR_NONE : walk_at_safepoint(thread, stack);
  held += std::min(collector::now() - start, sampling.stops_every_thread ? UINT64_MAX : kLongestHandshake);
  if (error != JVMTI_ERROR_NONE) return error == JVMTI_ERROR_THREAD_NOT_ALIVE ? 0 : refused.stack();
  if (uint32_t id = find_stack(stack); id || !stack.depth) return id;
  return add_stack(stack, name_frames(sampling.jvm->jvmti, stack));
}

bool walk(InteropProfThread* threads, size_t count, uint64_t* held) {
  KeepAlive keep_alive;
  for (size_t index = 0; index < count && !keep_alive.too_late(); ++index)
    threads[index].stack = stack_of(threads[index], *held);
  return !keep_alive.too_late();
}

void JNICALL run(jvmtiEnv*, JNIEnv* jni, void*) {
  static const InteropProfSampler sampler{list, walk};
  sampling.jni = jni;
  if (jni->PushLocalFrame(1) == JNI_OK) sampling.collector->sample(&sampler);
}

jvmtiExtensionFunction find_extension(jvmtiEnv* jvmti, const char* id) {
  jvmtiExtensionFunctionInfo* all;  // It is small, and made of many allocations, so it is kept.
  jint count;
  if (jvmti->GetExtensionFunctions(&count, &all) != JVMTI_ERROR_NONE) return nullptr;
  auto* found = std::find_if(all, all + count, [&](const auto& each) { return strcmp(each.id, id) == 0; });
  return found == all + count ? nullptr : found->func;
}

// A thread that JVMTI runs is hidden from the program's own lists of threads.
jthread new_thread(JNIEnv* jni, jclass type) {
  jmethodID constructor = jni->GetMethodID(type, "<init>", "(Ljava/lang/String;)V");
  jstring name = constructor ? jni->NewStringUTF("interop-prof") : nullptr;
  jthread thread = name ? jni->NewObject(type, constructor, name) : nullptr;
  return jni->ExceptionCheck() ? nullptr : jni->NewGlobalRef(thread);
}

}  // namespace

void start_sampling(const InteropProfCollector& collector, const Jvm& jvm, const VmTables& tables, JNIEnv* jni) {
  auto os_thread = tables.offset("JavaThread", "_osthread"), id = tables.offset("OSThread", "_thread_id");
  if (!os_thread) os_thread = tables.offset("Thread", "_osthread");
  jclass type = os_thread && id ? jni->FindClass("java/lang/Thread") : nullptr;
  sampling.record = type ? jni->GetFieldID(type, "eetop", "J") : nullptr;
  sampling.self = sampling.record ? new_thread(jni, type) : nullptr;
  if (!sampling.self) return jni->ExceptionClear();
  jint version = 0;
  jvm.jvmti->GetVersionNumber(&version);
  sampling.collector = &collector, sampling.jvm = &jvm, sampling.os_thread = *os_thread, sampling.kernels_id = *id;
  sampling.stops_every_thread = (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR < 16;
  sampling.mounted_thread = find_extension(jvm.jvmti, "com.sun.hotspot.functions.GetVirtualThread");
  sampling.signals = prepare_signalled_walks(jvm, tables);
  jvm.jvmti->RunAgentThread(sampling.self, run, nullptr, JVMTI_THREAD_NORM_PRIORITY);
}

}  // namespace jvm
