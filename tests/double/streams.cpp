// Streams and events. The default stream does not wait for blocking streams, nor they for it.
#include <algorithm>
#include <utility>

#include "api.h"

struct CUevent_st {
  uint64_t time = 0;
  CUgraph capture = nullptr;
  std::vector<CUgraphNode> nodes;
};

namespace {

CUresult record(CUevent event, CUstream stream) {
  *event = {stream->busy_until, stream->capture, stream->last_nodes};
  return CUDA_SUCCESS;
}

CUresult await(CUstream stream, CUevent event) {
  if (event->capture) join_capture(stream, event->capture, event->nodes);
  else stream->busy_until = std::max(stream->busy_until, event->time);
  return CUDA_SUCCESS;
}

CUresult query(uint64_t time) {
  if (CUresult status = context_status(current)) return status;
  return clock_now() < time ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

}  // namespace

std::atomic<unsigned> last_stream{6};

DRIVER(cuStreamCreate, (CUstream * stream, unsigned flags), (stream, flags),
       return give(stream, new CUstream_st{++last_stream, flags}))
DRIVER(cuStreamCreateWithPriority, (CUstream * stream, unsigned flags, int priority), (stream, flags, priority),
       return give(stream, new CUstream_st{++last_stream, flags}))
DRIVER(cuStreamDestroy_v2, (CUstream stream), (stream), REQUIRE(stream);
       return std::exchange(stream->destroyed, true) ? CUDA_ERROR_INVALID_CONTEXT : CUDA_SUCCESS)
DRIVER(cuStreamGetFlags, (CUstream stream, unsigned* flags), (stream, flags), REQUIRE(current);
       return give(flags, stream_of(current, stream)->flags))
DRIVER(cuStreamIsCapturing, (CUstream stream, CUstreamCaptureStatus* status), (stream, status), REQUIRE(current);
       return give(status, stream_of(current, stream)->capture ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE))
DRIVER(cuStreamSynchronize, (CUstream stream), (stream), REQUIRE(current);
       return wait_for(current, stream_of(current, stream)->busy_until))
DRIVER(cuStreamQuery, (CUstream stream), (stream),
       return query(!current ? 0 : stream ? stream_of(current, stream)->busy_until : current->busy_until.load()))
DRIVER(cuStreamWriteValue32_v2, (CUstream stream, CUdeviceptr to, cuuint32_t value, unsigned flags), (stream, to, value, flags),
       REQUIRE(current && to); return CUDA_SUCCESS)
DRIVER(cuStreamWaitEvent, (CUstream stream, CUevent event, unsigned flags), (stream, event, flags),
       REQUIRE(current && event); return await(stream_of(current, stream), event))

DRIVER(cuEventCreate, (CUevent * event, unsigned flags), (event, flags), return give(event, new CUevent_st))
DRIVER(cuEventDestroy_v2, (CUevent event), (event), delete event; return CUDA_SUCCESS)
DRIVER(cuEventRecord, (CUevent event, CUstream stream), (event, stream), REQUIRE(current && event);
       return record(event, stream_of(current, stream)))
DRIVER(cuEventQuery, (CUevent event), (event), REQUIRE(event); return query(event->time))
DRIVER(cuEventSynchronize, (CUevent event), (event), REQUIRE(event); return wait_for(current, event->time))
