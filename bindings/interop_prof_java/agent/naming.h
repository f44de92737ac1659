// Asks the JVM what a frame is. frames.py reads the answer.
#pragma once

#include <jvmti.h>

#include <string>

namespace jvm {

struct NamedFrame {
  std::string type;  // a signature, such as Lcom/acme/Main;
  std::string method, file;
  std::string detail;  // the method's access flags in decimal; in Kotlin, then a newline and the source map
  int line = 0;
};

// If the frame has left its thread's stack, its class may have been unloaded. It is then an unknown method.
NamedFrame name_frame(jvmtiEnv* jvmti, const jvmtiFrameInfo& frame);

// Of the calling thread if `thread` is null. Empty for a virtual thread, which only borrows its carrier.
std::string name_of_thread(jvmtiEnv* jvmti, jthread thread);

}  // namespace jvm
