// The way into the running runtime, and to Agent.cs.
#pragma once

#include <string>
#include <vector>

#include "stacks.h"

namespace dotnet {

// Returns why it could not, and the cure, or an empty string. Only the first call tries.
std::string load_managed_part();

// `sources` is null, or has the patterns of --activities with commas between.
void await_activities(const InteropProfCollector& collector, const char* sources);

// True inside a P/Invoke that has SuppressGCTransition. The runtime aborts if such a thread calls back.
bool in_cooperative_mode();

struct ManagedStack {
  std::vector<Frame> frames;
  bool unloadable = false;  // whether the runtime may free some of its code, and use the addresses again
  bool failed = false;
};

// Takes tens of microseconds, and waits for any collection.
ManagedStack walk_managed_stack();

// A method by the runtime's id for its module and by its token, with the line of an offset into its IL.
Frame name_method(uintptr_t module, uint32_t token, int32_t offset);

}  // namespace dotnet
