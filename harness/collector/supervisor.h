// The collector's only dealings with the supervisor, beside the spool.
#pragma once

namespace collector {

// Says that this process uses a GPU and cannot write to the spool, so that the verdict can too.
void report_unrecorded(int error);

// Called now and then by the flusher. If the supervisor was killed, this ends the process, so that no
// orphan keeps the GPU. If the supervisor finished the run without this process, recording stops.
void watch_supervisor();

}  // namespace collector
