#include <time.h>

#include <algorithm>
#include <thread>

#include "double.h"

namespace {

// A real launch blocks when about a thousand are queued.
constexpr uint64_t kQueueDepth = 1024;
std::mutex timeline;

}  // namespace

thread_local CUcontext current = nullptr;

uint64_t clock_now() {
  timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000ull + time.tv_nsec;
}

CUresult context_status(CUcontext context) {
  if (shut_down) return CUDA_ERROR_DEINITIALIZED;
  if (!context) return CUDA_ERROR_INVALID_CONTEXT;
  if (context->destroyed) return CUDA_ERROR_CONTEXT_IS_DESTROYED;
  return clock_now() >= context->faults_at ? CUresult(option("DOUBLE_FAULT", CUDA_ERROR_ILLEGAL_ADDRESS)) : CUDA_SUCCESS;
}

CUresult wait_for(CUcontext context, uint64_t time) {
  for (uint64_t now; context_status(context) == CUDA_SUCCESS && (now = clock_now()) < time;)
    if (time - now > 50000) std::this_thread::sleep_for(std::chrono::nanoseconds(std::min<uint64_t>(time - now, 1e6)));
  return context_status(context);
}

uint64_t spend_call_time() {
  static const uint64_t cost = option("DOUBLE_CALL_NS", 0);
  if (cost) wait_for(current, clock_now() + cost);
  return cost;
}

CUstream stream_of(CUcontext context, CUstream handle) {
  if (handle != CU_STREAM_PER_THREAD) return handle && handle != CU_STREAM_LEGACY ? handle : &context->default_stream;
  thread_local CUstream own = new CUstream_st{++last_stream};
  return own;
}

CUresult submit(const Work& work, CUstream stream) {
  if (CUresult status = context_status(current)) return status;
  stream = stream_of(current, stream);
  if (stream->destroyed) return CUDA_ERROR_INVALID_CONTEXT;
  if (stream->capture) {
    stream->last_nodes = {add_node(stream->capture, work, stream->last_nodes)};
    return CUDA_SUCCESS;
  }
  if (replay(work, current, stream->id)) return CUDA_SUCCESS;
  uint64_t latency = spend_call_time();
  std::unique_lock lock(timeline);
  uint64_t start = std::max(clock_now() + latency, stream->busy_until), end = start + work.duration;
  if (work.function && (work.function->name == "fault" || work.function->name == "asserts")) current->faults_at = std::min<uint64_t>(current->faults_at, end);
  stream->busy_until = end;
  current->busy_until = std::max<uint64_t>(current->busy_until, end);
  lock.unlock();
  add_record(work, current, stream->id, start, end >= current->faults_at ? kNever : end);
  if (work.duration >= 100000) wait_for(current, start - std::min(start, kQueueDepth * work.duration));
  return CUDA_SUCCESS;
}
