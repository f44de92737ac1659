// Device memory is host memory here, so copies really copy.
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "api.h"

namespace {

constexpr auto kPageable = CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE, kDevice = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE;
constexpr auto kHost = CU_MEMORYTYPE_HOST, kArray = CU_MEMORYTYPE_ARRAY;

std::mutex mutex;
auto& pinned = *new std::map<const void*, size_t>;
auto& live = *new std::map<const void*, std::pair<size_t, CUcontext>>;
constexpr size_t kCapacity = size_t(1) << 36;
size_t used = 0;

bool holds(const void* address, size_t bytes) {
  std::lock_guard lock(mutex);
  auto after = live.upper_bound(address);
  if (after == live.begin()) return false;
  --after;
  return uintptr_t(address) + bytes <= uintptr_t(after->first) + after->second.first;
}

CUpti_ActivityMemoryKind host_kind(const void* address) {
  std::lock_guard lock(mutex);
  auto after = pinned.upper_bound(address);
  if (after == pinned.begin()) return kPageable;
  --after;
  return uintptr_t(address) < uintptr_t(after->first) + after->second ? CUPTI_ACTIVITY_MEMORY_KIND_PINNED : kPageable;
}

template <typename Out>
CUresult allocate(Out* out, size_t bytes) {
  if (CUresult status = context_status(current)) return status;
  REQUIRE(out && bytes);
  spend_call_time();
  std::lock_guard lock(mutex);
  if (bytes >= kCapacity - used) return CUDA_ERROR_OUT_OF_MEMORY;
  void* memory = bytes >> 30 ? mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) : calloc(bytes, 1);
  used += bytes, live[memory] = {bytes, current};
  return give(out, memory);
}

CUresult allocate_pinned(void** out, size_t bytes) {
  if (CUresult status = allocate(out, bytes)) return status;
  std::lock_guard lock(mutex);
  pinned[*out] = bytes;
  return CUDA_SUCCESS;
}

// It needs no current context.
CUresult release(void* memory) {
  std::unique_lock lock(mutex);
  auto known = live.extract(memory);
  if (memory && (!known || known.mapped().second->destroyed)) return CUDA_ERROR_INVALID_VALUE;
  if (known) used -= known.mapped().first, known.mapped().first >> 30 ? void(munmap(memory, known.mapped().first)) : free(memory);
  pinned.erase(memory);
  return context_status(known ? known.mapped().second : current);
}

// The first byte at one end of a copy. An array is only ever copied whole.
#define START(c, end)                                                                                     \
  ((c.end##MemoryType == kHost ? (char*)c.end##Host : c.end##MemoryType == kArray ? (char*)c.end##Array \
                                                                                  : (char*)c.end##Device) + \
   c.end##Y * c.end##Pitch + c.end##XInBytes)

CUresult copy(const CUDA_MEMCPY3D& c, CUstream stream, bool wait) {
  if (!c.WidthInBytes || !c.Height) return context_status(current);
  char *to = START(c, dst), *from = START(c, src);
  REQUIRE(to && from);
  if (CUresult status = context_status(current)) return status;
  Work work = work_of(c);
  REQUIRE(work.direction == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD ? holds(to, work.bytes) : work.direction != CUPTI_ACTIVITY_MEMCPY_KIND_DTOH || holds(from, work.bytes));
  if (CUresult status = submit(work, stream)) return status;
  for (size_t row = 0; row < c.Height; ++row)
    memmove(to + row * (c.dstPitch ?: c.WidthInBytes), from + row * (c.srcPitch ?: c.WidthInBytes), c.WidthInBytes);
  return wait ? wait_for(current, current->default_stream.busy_until) : CUDA_SUCCESS;
}

CUresult copy(CUdeviceptr to, void* to_host, CUdeviceptr from, const void* from_host, size_t bytes, CUstream stream, bool wait) {
  CUDA_MEMCPY3D c{};
  c.dstMemoryType = to_host ? kHost : CU_MEMORYTYPE_DEVICE, c.dstDevice = to, c.dstHost = to_host;
  c.srcMemoryType = from_host ? kHost : CU_MEMORYTYPE_DEVICE, c.srcDevice = from, c.srcHost = from_host;
  c.WidthInBytes = bytes, c.Height = c.Depth = 1;
  return copy(c, stream, wait);
}

CUresult copy_rows(const CUDA_MEMCPY2D* rows, CUstream stream, bool wait) {
  REQUIRE(rows);
  CUDA_MEMCPY3D c{};
#define TAKE(end)                                                                                            \
  c.end##XInBytes = rows->end##XInBytes, c.end##Y = rows->end##Y, c.end##MemoryType = rows->end##MemoryType, \
  c.end##Host = rows->end##Host, c.end##Device = rows->end##Device, c.end##Array = rows->end##Array,         \
  c.end##Pitch = rows->end##MemoryType == kArray ? 0 : rows->end##Pitch
  TAKE(src), TAKE(dst);
  c.WidthInBytes = rows->WidthInBytes, c.Height = rows->Height, c.Depth = 1;
  return copy(c, stream, wait);
}

CUresult fill(const CUDA_MEMSET_NODE_PARAMS& f, CUstream stream) {
  if (!f.width) return context_status(current);
  REQUIRE(f.dst);
  for (size_t row = 0; row < f.height; ++row) {
    char* to = (char*)f.dst + row * f.pitch;
    if (f.elementSize == 1) memset(to, f.value, f.width);
    else std::fill_n((unsigned*)to, f.width, f.value);
  }
  return submit(work_of(f), stream);
}

}  // namespace

Work work_of(const CUDA_MEMCPY3D& c) {
  size_t bytes = c.WidthInBytes * c.Height * c.Depth;
  Work work{CUPTI_ACTIVITY_KIND_MEMCPY, 1000 + bytes / 20, bytes, CUPTI_ACTIVITY_MEMCPY_KIND_DTOD, kDevice, kDevice};
  if (c.dstMemoryType == kArray) work.direction = CUPTI_ACTIVITY_MEMCPY_KIND_HTOA;
  else if (c.srcMemoryType == kArray) work.direction = CUPTI_ACTIVITY_MEMCPY_KIND_ATOH;
  else if (c.srcMemoryType == kHost) work.direction = CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, work.source = host_kind(c.srcHost);
  else if (c.dstMemoryType == kHost) work.direction = CUPTI_ACTIVITY_MEMCPY_KIND_DTOH, work.target = host_kind(c.dstHost);
  if (work.source == kPageable || work.target == kPageable) work.duration += bytes / 10;  // It is staged.
  work.parameters = &c;
  return work;
}

Work work_of(const CUDA_MEMSET_NODE_PARAMS& f) {
  Work work{CUPTI_ACTIVITY_KIND_MEMSET, 1000, f.width * f.height * f.elementSize};
  work.parameters = &f;
  return work;
}

DRIVER(cuMemAlloc_v2, (CUdeviceptr * out, size_t bytes), (out, bytes), return allocate(out, bytes))
DRIVER(cuMemFree_v2, (CUdeviceptr memory), (memory), return release((void*)memory))
DRIVER(cuMemAllocAsync, (CUdeviceptr * out, size_t bytes, CUstream stream), (out, bytes, stream), return allocate(out, bytes))
DRIVER(cuMemFreeAsync, (CUdeviceptr memory, CUstream stream), (memory, stream), return release((void*)memory))
DRIVER(cuMemAllocManaged, (CUdeviceptr * out, size_t bytes, unsigned flags), (out, bytes, flags), return allocate(out, bytes))
DRIVER(cuMemAllocHost_v2, (void** out, size_t bytes), (out, bytes), return allocate_pinned(out, bytes))
DRIVER(cuMemHostAlloc, (void** out, size_t bytes, unsigned flags), (out, bytes, flags), return allocate_pinned(out, bytes))
DRIVER(cuMemFreeHost, (void* memory), (memory), return release(memory))
DRIVER(cuMemHostRegister_v2, (void* memory, size_t bytes, unsigned flags), (memory, bytes, flags), return context_status(current))
DRIVER(cuMemGetInfo_v2, (size_t * left, size_t* total), (left, total), *total = kCapacity; return give(left, kCapacity - used))
DRIVER(cuArrayCreate_v2, (CUarray * out, const CUDA_ARRAY_DESCRIPTOR* array), (out, array), REQUIRE(array);
       return allocate(out, array->Width * array->Height * array->NumChannels * 4))
DRIVER(cuArrayDestroy, (CUarray array), (array), return release(array))
DRIVER(cuTexObjectCreate,
       (CUtexObject * out, const CUDA_RESOURCE_DESC* r, const CUDA_TEXTURE_DESC* t, const CUDA_RESOURCE_VIEW_DESC* v),
       (out, r, t, v), return give(out, 1))
DRIVER(cuTexObjectDestroy, (CUtexObject texture), (texture), return CUDA_SUCCESS)

DRIVER(cuMemcpyHtoD_v2, (CUdeviceptr to, const void* from, size_t bytes), (to, from, bytes),
       return copy(to, nullptr, 0, from, bytes, nullptr, true))
DRIVER(cuMemcpyHtoDAsync_v2, (CUdeviceptr to, const void* from, size_t bytes, CUstream stream),
       (to, from, bytes, stream), return copy(to, nullptr, 0, from, bytes, stream, false))
DRIVER(cuMemcpyDtoH_v2, (void* to, CUdeviceptr from, size_t bytes), (to, from, bytes),
       return copy(0, to, from, nullptr, bytes, nullptr, true))
DRIVER(cuMemcpyDtoHAsync_v2, (void* to, CUdeviceptr from, size_t bytes, CUstream stream), (to, from, bytes, stream),
       return copy(0, to, from, nullptr, bytes, stream, false))
DRIVER(cuMemcpyDtoD_v2, (CUdeviceptr to, CUdeviceptr from, size_t bytes), (to, from, bytes),
       return copy(to, nullptr, from, nullptr, bytes, nullptr, false))
DRIVER(cuMemcpyDtoDAsync_v2, (CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream), (to, from, bytes, stream),
       return copy(to, nullptr, from, nullptr, bytes, stream, false))
DRIVER(cuMemcpy2D_v2, (const CUDA_MEMCPY2D* rows), (rows), return copy_rows(rows, nullptr, true))
DRIVER(cuMemcpy2DAsync_v2, (const CUDA_MEMCPY2D* rows, CUstream stream), (rows, stream), return copy_rows(rows, stream, false))
DRIVER(cuMemsetD8_v2, (CUdeviceptr to, unsigned char value, size_t bytes), (to, value, bytes),
       return fill({to, 0, value, 1, bytes, 1}, nullptr))
DRIVER(cuMemsetD8Async, (CUdeviceptr to, unsigned char value, size_t bytes, CUstream stream),
       (to, value, bytes, stream), return fill({to, 0, value, 1, bytes, 1}, stream))
DRIVER(cuMemsetD32Async, (CUdeviceptr to, unsigned value, size_t count, CUstream stream), (to, value, count, stream),
       return fill({to, 0, value, 4, count, 1}, stream))
DRIVER(cuMemsetD2D8Async, (CUdeviceptr to, size_t pitch, unsigned char value, size_t width, size_t height, CUstream stream),
       (to, pitch, value, width, height, stream), return fill({to, pitch, value, 1, width, height}, stream))
