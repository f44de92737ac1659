// Walks a thread that runs compiled code, from a signal handler, with HotSpot's AsyncGetCallTrace.
//
// With the Serial or Parallel collector the JIT leaves counted loops without a safepoint poll, so JVMTI would charge
// all their time to some later line. Having the JIT add the polls made some loops 28% slower.
#pragma once

#include "attaching.h"
#include "known_stacks.h"

namespace jvm {

// Says whether this JVM needs such walks, and can have them.
bool prepare_signalled_walks(const Jvm& jvm, const VmTables& tables);

// Its frames last until the next walk. It has none if the thread was not in compiled code, or could not be walked.
Stack walk_by_signal(uint32_t thread);

}  // namespace jvm
