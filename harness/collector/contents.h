// Finds out, for some copies, whether a program uploads bytes that the device has had already.
#pragma once

#include "writer.h"

namespace collector {

// The host's side of a copy, if that is one stretch of memory.
struct HostBytes {
  const void* address = nullptr;
  bool are_there = true;  // False for a read that has not finished.
};

// Told of each copy that succeeded, before its call returns.
void notice_copy(const CallRecord& call, uint64_t offset, HostBytes host);

}  // namespace collector
