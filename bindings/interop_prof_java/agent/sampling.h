// Samples Java threads through JVMTI, which sends no signal and so interrupts no system call. From Java 16 on it
// stops only the thread that it asks about, at that thread's next safepoint poll.
#pragma once

#include "attaching.h"

namespace jvm {

// The calling thread must be attached, with `jni`.
void start_sampling(const InteropProfCollector& collector, const Jvm& jvm, const VmTables& tables, JNIEnv* jni);

}  // namespace jvm
