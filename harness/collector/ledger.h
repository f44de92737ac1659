// Records API calls. A call is in the spool before the driver sees it, so no ending can lose its count.
#pragma once

#include "parameters.h"
#include "writer.h"

namespace collector {

inline bool submits_work(Op op) { return op >= Op::memset; }

// Writes `call` with its thread and start time. Returns it in the spool, where its status and details
// can be filled in until `end_call`. Null, with no `end_call` due, if the call is not recorded.
CallRecord* begin_call(Writer& writer, CallRecord& call, const Parameters& parameters, bool releases);
void end_call(Writer& writer, CallRecord& call);

// "Not ready" is no failure.
inline bool has_failed(const CallRecord& call) { return call.status != 0 && (call.api != Api::cuda || call.status != 600); }

// Whether a window is open, or with --capture-range the program is between ProfilerStart and ProfilerStop. Else always true.
bool capturing();
// Whether a moment lies in the latest capture range, for what has no call to go by.
bool was_capturing(uint64_t time);
void set_capturing(bool on);

}  // namespace collector
