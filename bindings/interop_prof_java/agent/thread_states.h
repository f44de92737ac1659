// A downcall made with `Linker.Option.critical` runs native code while HotSpot believes that the thread is
// still in Java. A JVMTI call from there would corrupt the thread's state, and no supported interface can
// tell. So the state is read from HotSpot's own record, by the tables that it exports for debuggers.
#pragma once

#include <jvmti.h>

#include "vm_tables.h"

namespace jvm {

class ThreadStates {
 public:
  // Makes JNI calls, with the calling thread's `jni`.
  ThreadStates(const VmTables& tables, jvmtiEnv* jvmti, JNIEnv* jni);

  // The address of HotSpot's record, a JavaThread. 0 on a JVM without those tables.
  uintptr_t record_of(JNIEnv* jni) const { return jni_offset_ ? reinterpret_cast<uintptr_t>(jni) - jni_offset_ : 0; }

  // Calls nothing. True also on a JVM without those tables.
  bool is_in_native(JNIEnv* jni) const { return !jni_offset_ || state_of(record_of(jni)) == in_native_; }

  bool is_in_java(uintptr_t record) const { return record && in_java_ && state_of(record) == in_java_; }

 private:
  int state_of(uintptr_t record) const { return peek<int>(record + state_offset_); }

  ptrdiff_t jni_offset_ = 0, state_offset_ = 0;  // Both are fields of a JavaThread.
  int in_native_ = 0, in_java_ = 0;
};

}  // namespace jvm
