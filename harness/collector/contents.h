// Finds out, for some copies, whether a program uploads bytes that the device has had already.
#pragma once

#include "writer.h"

namespace collector {

// Told of each copy between one stretch of host memory and a device that succeeded, before its call returns.
// `host` is null if the bytes are not there yet.
void notice_copy(const CallRecord& call, uint64_t offset, const void* host);

}  // namespace collector
