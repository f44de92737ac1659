// A range that a virtual thread opens follows it from carrier to carrier. The JVM reports each move only
// once such a range has been opened, since that slows every switch.
#pragma once

#include <jni.h>

#include <string_view>

#include "agent.h"

namespace jvm {

// Returns the range's id, or 0 if this JVM does not report the moves.
uint64_t open_on_virtual_thread(const InteropProfCollector& collector, JNIEnv* jni, std::string_view name);

void close_on_virtual_thread(uint64_t id);

}  // namespace jvm
