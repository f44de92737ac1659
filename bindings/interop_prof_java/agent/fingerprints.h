// Tells one Java stack from another without entering the JVM, by following HotSpot's frames as it does itself.
// What makes JVMTI slow is left out: decoding which methods were inlined at each return address.
//
// A fingerprint has a pair for each frame on the machine's stack:
//
//   compiled      its return address, and the number of the compilation
//   interpreted   its jmethodID, and its place in the bytecode
//
// HotSpot reuses the addresses of unloaded code and classes, but neither that number nor that id. So two equal
// fingerprints are the same stack, on any thread and at any time.
#pragma once

#include <jvmti.h>

#include "layout.h"

namespace jvm {

// `thread` is the calling thread's JavaThread, which must be in native code. Returns the number of pairs, or 0
// if there are more than `most`, or if a frame is of another kind: an upcall's, say, or the barrier that stands
// for the frames that a virtual thread has left on the heap.
size_t take_fingerprint(const Layout& layout, uintptr_t thread, jvmtiFrameInfo* pairs, size_t most);

// The calling thread must be at that address, which keeps its code loaded.
bool is_in_compiled_method(const Layout& layout, uintptr_t pc);

}  // namespace jvm
