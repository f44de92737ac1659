// A downcall made with `Linker.Option.critical` runs native code while HotSpot believes that the thread is
// still in Java. A JVMTI call from there would corrupt the thread's state, and no supported interface can
// tell. So the state is read from HotSpot's own record, by the tables that it exports for debuggers.
#pragma once

#include <jvmti.h>

#include <cstddef>
#include <optional>

namespace jvm {

class ThreadStates {
 public:
  // Makes JNI calls, with the calling thread's `jni`.
  ThreadStates(void* library, jvmtiEnv* jvmti, JNIEnv* jni);

  // Calls nothing. True also on a JVM without those tables.
  bool is_in_native(JNIEnv* jni) const { return !offset_ || state_at(jni, *offset_) == in_native_; }

 private:
  static int state_at(JNIEnv* jni, ptrdiff_t offset) {
    return *reinterpret_cast<const volatile int*>(reinterpret_cast<const char*>(jni) + offset);
  }

  std::optional<ptrdiff_t> offset_;  // of the state from the JNIEnv: both are fields of a JavaThread
  int in_native_ = 0;
};

}  // namespace jvm
