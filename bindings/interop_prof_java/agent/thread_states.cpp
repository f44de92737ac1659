#include "thread_states.h"

namespace jvm {
namespace {

constexpr ptrdiff_t kLargestThread = 64 * 1024;

// The address of the calling thread's JavaThread, which java.lang.Thread keeps in `eetop`. 0 if unknown.
intptr_t java_thread(jvmtiEnv* jvmti, JNIEnv* jni) {
  jthread thread;
  if (jvmti->GetCurrentThread(&thread) != JVMTI_ERROR_NONE) return 0;
  jfieldID field = jni->GetFieldID(jni->GetObjectClass(thread), "eetop", "J");
  if (!field) return jni->ExceptionClear(), 0;
  return jni->GetLongField(thread, field);
}

}  // namespace

ThreadStates::ThreadStates(const VmTables& tables, jvmtiEnv* jvmti, JNIEnv* jni) {
  auto state = tables.offset("JavaThread", "_thread_state");
  auto native = tables.constant("_thread_in_native");
  ptrdiff_t jni_offset = reinterpret_cast<intptr_t>(jni) - java_thread(jvmti, jni);
  if (!state || !native || jni_offset <= 0 || jni_offset > kLargestThread) return;
  state_offset_ = *state, in_native_ = *native, in_java_ = tables.constant("_thread_in_Java").value_or(0);
  if (state_of(reinterpret_cast<uintptr_t>(jni) - jni_offset) == in_native_) jni_offset_ = jni_offset;
}

}  // namespace jvm
