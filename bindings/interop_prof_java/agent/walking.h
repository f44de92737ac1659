// Takes the calling thread's Java stack. It makes no JNI call: the caller may be in a critical region, where
// bindings hold an array during a copy, and there only JVMTI is safe.
#pragma once

#include "agent.h"

namespace jvm {

InteropProfWalker make_walker(const InteropProfCollector& collector);

}  // namespace jvm
