// Samples Java threads through JVMTI, which from Java 16 on stops only the thread that it asks about, at that
// thread's next safepoint poll. signalled_walks.h is for code that has no polls.
#pragma once

#include "attaching.h"

namespace jvm {

// The calling thread must be attached, with `jni`.
void start_sampling(const InteropProfCollector& collector, const Jvm& jvm, const VmTables& tables, JNIEnv* jni);

}  // namespace jvm
