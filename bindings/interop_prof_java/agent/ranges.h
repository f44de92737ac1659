// Lets a program's interopprof.Range record, and its test or benchmark runner find our listeners.
#pragma once

#include <jni.h>

#include "agent.h"

namespace jvm {

// Call it before the program runs. It takes no JVMTI environment, and starts no thread.
void offer_ranges(const InteropProfCollector& collector, JNIEnv* jni);

}  // namespace jvm
