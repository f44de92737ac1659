#include "cuda/streams.h"

#include <atomic>
#include <cstring>

#include "cuda/libraries.h"
#include "side_records.h"
#include "spool.h"

namespace collector::cuda {
namespace {

std::atomic<bool> has_captured{false};

// A handle may mean another stream after any release, or after a time in which we did not see the releases.
struct Recent {
  CUcontext context;
  CUstream handle;
  uint32_t releases, folder;
  Stream stream;
};

Ordering ordering_of(CUstream stream) {
  if (stream == CU_STREAM_LEGACY) return Ordering::legacy;
  unsigned flags = 0;
  if (stream != CU_STREAM_PER_THREAD && driver.cuStreamGetFlags) driver.cuStreamGetFlags(stream, &flags);
  return flags & CU_STREAM_NON_BLOCKING ? Ordering::in_order : Ordering::blocking;
}

}  // namespace

Stream stream_of(const CUpti_CallbackData& call, CUstream stream) {
  bool is_per_thread = !stream && strstr(call.functionName, "_pt");
  CUstream handle = stream ? stream : is_per_thread ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
  thread_local Recent recents[31];
  Recent& recent = recents[uintptr_t(handle) % std::size(recents)];
  if (recent.handle != handle || recent.context != call.context || recent.releases != releases() || recent.folder != current_folder()) {
    recent = {call.context, handle, releases(), current_folder(), {0, call.contextUid, ordering_of(handle)}};
    cupti.cuptiGetStreamIdEx(call.context, stream, is_per_thread, &recent.stream.id);
  }
  return recent.stream;
}

bool is_captured(CUstream stream) {
  auto status = CU_STREAM_CAPTURE_STATUS_NONE;
  if (has_captured && stream && stream != CU_STREAM_LEGACY && driver.cuStreamIsCapturing) driver.cuStreamIsCapturing(stream, &status);
  return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

void note_capture() { has_captured = true; }

}  // namespace collector::cuda
