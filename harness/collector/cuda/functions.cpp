#include "cuda/functions.h"

#include <algorithm>
#include <atomic>

#include "cuda/contexts.h"
#include "cuda/graphs.h"
#include "cuda/images.h"
#include "cuda/launches.h"
#include "modules.h"

namespace collector::cuda {
namespace {

// An empty copy or memset succeeds, and the device never hears of it.
template <typename Handle>
Details transfer(Handle memory, uint64_t bytes, HostBytes host = {}) {
  return {bytes, (uint64_t)memory, bytes > 0, Direction::unknown, host};
}

Details loaded(const void* handle, uint64_t module) {
  set_module(handle, module);
  return {0, 0, 0, Direction::unknown, {}, module, uint64_t(handle)};
}

Details object(const void* handle, const void* parent = nullptr) {
  return {0, 0, 0, Direction::unknown, {}, 0, uint64_t(handle), uint64_t(parent)};
}

Details part(const void* handle, const void* whole) { return set_module(handle, module_of(whole)), object(handle, whole); }

// The device's side of a copy: its target, unless that is the host.
template <typename Copy>
uint64_t device_side(const Copy& copy) {
  if (copy.dstMemoryType == CU_MEMORYTYPE_ARRAY) return (uint64_t)copy.dstArray;
  if (copy.dstMemoryType != CU_MEMORYTYPE_HOST) return copy.dstDevice;
  return copy.srcMemoryType == CU_MEMORYTYPE_ARRAY ? (uint64_t)copy.srcArray : copy.srcDevice;
}

Details prefetch(CUdeviceptr address, uint64_t bytes, bool to_device) {
  return {bytes, address, 0, to_device ? Direction::HtoD : Direction::DtoH};
}

Details one_timing(const void*) { return {0, 0, 1}; }

template <typename Handle>
Details region(Handle handle, uint64_t bytes = 0) {
  return {bytes, (uint64_t)handle, 0, Direction::unknown, {}, 0, (uint64_t)handle};
}

template <typename Copy>
uint64_t volume(const Copy& copy) {
  return copy.WidthInBytes * copy.Height * copy.Depth;
}

// Without the driver's padding. 0 for the packed and planar formats.
template <typename Descriptor>
uint64_t array_bytes(const Descriptor& array, size_t depth) {
  uint64_t channels = array.Width * std::max<size_t>(array.Height, 1) * std::max<size_t>(depth, 1) * array.NumChannels;
  switch (array.Format) {
    case CU_AD_FORMAT_UNSIGNED_INT8: case CU_AD_FORMAT_SIGNED_INT8: return channels;
    case CU_AD_FORMAT_UNSIGNED_INT16: case CU_AD_FORMAT_SIGNED_INT16: case CU_AD_FORMAT_HALF: return channels * 2;
    case CU_AD_FORMAT_UNSIGNED_INT32: case CU_AD_FORMAT_SIGNED_INT32: case CU_AD_FORMAT_FLOAT: return channels * 4;
    default: return 0;
  }
}

// `p` is the function's parameters.
#define ROW(name, op, details, direction, memory, ...)                      \
  {#name, Op::op,                                                           \
   [](const void* parameters) -> Details {                                  \
     auto& p = *static_cast<const name##_params*>(parameters);              \
     return details;                                                        \
   },                                                                       \
   Direction::direction, Memory::memory, __VA_ARGS__}
#define COPY(name, direction, bytes) ROW(name, copy, transfer(device_side(*p.pCopy), bytes), direction, unknown)
#define LINEAR(name, direction, memory) ROW(name, copy, transfer(p.memory, p.ByteCount), direction, unknown)
#define PLAIN(name, direction, memory, ...) \
  ROW(name, copy, transfer(p.memory, p.ByteCount, {__VA_ARGS__}), direction, unknown)
#define MEMSET(name, bytes) ROW(name, memset, transfer(p.dstDevice, bytes), unknown, unknown)
#define ALLOCATE(name, memory, handle, bytes) ROW(name, allocate, region(handle, bytes), unknown, memory, Effect::none, Handle::buffer)
#define FREE(name, memory, handle) ROW(name, free, region(handle), unknown, memory, Effect::none, Handle::buffer, Act::release)
#define EFFECT(pattern, effect) {pattern, Op::other, nullptr, Direction::unknown, Memory::unknown, Effect::effect}
#define PREFETCH(name, to_device) \
  ROW(name, other, prefetch(p.devPtr, p.count, to_device), unknown, managed, Effect::changes_memory)
#define NOTE(name, action) ROW(name, other, (action, Details{}), unknown, unknown)
#define LOAD(name, handle, digest) ROW(name, load, loaded(*p.handle, digest), unknown, unknown, Effect::none, Handle::module)
#define OBJECT(name, details, kind, act) ROW(name, other, details, unknown, unknown, Effect::none, Handle::kind, Act::act)
#define PART(name, handle, whole) OBJECT(name, part(*p.handle, p.whole), function, create)
#define CREATE(name, kind, handle) OBJECT(name, object(*p.handle), kind, create)
#define RELEASE(name, kind, handle) OBJECT(name, object(p.handle), kind, release)
#define INSTANTIATE(name) NOTE(name, add_graph(*p.phGraphExec, p.hGraph))

// The first match wins. The runtime API needs few rows: the driver calls in it describe it.
const Function kFunctions[] = {
    {"cuLaunchHostFunc*", Op::other},
    {"cuLaunch*", Op::launch, one_timing},
    ROW(cuGraphLaunch, graph, (Details{0, 0, timed_nodes(p.hGraph)}), unknown, unknown),
    INSTANTIATE(cuGraphInstantiate),
    INSTANTIATE(cuGraphInstantiate_v2),
    INSTANTIATE(cuGraphInstantiateWithFlags),
    INSTANTIATE(cuGraphInstantiateWithParams),
    NOTE(cuGraphExecDestroy, remove_graph(p.hGraphExec)),
    NOTE(cuGraphNodeSetEnabled, enable_node(p.hGraphExec, p.hNode, p.isEnabled)),
    NOTE(cuGreenCtxCreate, record_green_context(*p.phCtx)),
    NOTE(cuFuncSetBlockShape, set_block_shape(p.hfunc, p.x, p.y, p.z)),
    NOTE(cuFuncSetSharedSize, set_shared_size(p.hfunc, p.bytes)),

    LINEAR(cuMemcpy, unknown, dst),
    LINEAR(cuMemcpyAsync, unknown, dst),
    LINEAR(cuMemcpyPeer, PtoP, dstDevice),
    LINEAR(cuMemcpyPeerAsync, PtoP, dstDevice),
    PLAIN(cuMemcpyHtoD_v2, HtoD, dstDevice, p.srcHost),
    PLAIN(cuMemcpyHtoDAsync_v2, HtoD, dstDevice, p.srcHost),
    PLAIN(cuMemcpyDtoH_v2, DtoH, srcDevice, p.dstHost),
    PLAIN(cuMemcpyDtoHAsync_v2, DtoH, srcDevice, p.dstHost, false),
    LINEAR(cuMemcpyDtoD_v2, DtoD, dstDevice),
    LINEAR(cuMemcpyDtoDAsync_v2, DtoD, dstDevice),
    LINEAR(cuMemcpyHtoA_v2, HtoA, dstArray),
    LINEAR(cuMemcpyHtoAAsync_v2, HtoA, dstArray),
    LINEAR(cuMemcpyAtoH_v2, AtoH, srcArray),
    LINEAR(cuMemcpyAtoHAsync_v2, AtoH, srcArray),
    LINEAR(cuMemcpyAtoD_v2, AtoD, dstDevice),
    LINEAR(cuMemcpyDtoA_v2, DtoA, dstArray),
    LINEAR(cuMemcpyAtoA_v2, AtoA, dstArray),
    COPY(cuMemcpy2D_v2, unknown, p.pCopy->WidthInBytes * p.pCopy->Height),
    COPY(cuMemcpy2DUnaligned_v2, unknown, p.pCopy->WidthInBytes * p.pCopy->Height),
    COPY(cuMemcpy2DAsync_v2, unknown, p.pCopy->WidthInBytes * p.pCopy->Height),
    COPY(cuMemcpy3D_v2, unknown, volume(*p.pCopy)),
    COPY(cuMemcpy3DAsync_v2, unknown, volume(*p.pCopy)),
    COPY(cuMemcpy3DPeer, PtoP, volume(*p.pCopy)),
    COPY(cuMemcpy3DPeerAsync, PtoP, volume(*p.pCopy)),
    {"cuMemcpy*", Op::copy, one_timing},

    MEMSET(cuMemsetD8_v2, p.N),
    MEMSET(cuMemsetD8Async, p.N),
    MEMSET(cuMemsetD16_v2, p.N * 2),
    MEMSET(cuMemsetD16Async, p.N * 2),
    MEMSET(cuMemsetD32_v2, p.N * 4),
    MEMSET(cuMemsetD32Async, p.N * 4),
    MEMSET(cuMemsetD2D8_v2, p.Width * p.Height),
    MEMSET(cuMemsetD2D8Async, p.Width * p.Height),
    MEMSET(cuMemsetD2D16_v2, p.Width * p.Height * 2),
    MEMSET(cuMemsetD2D16Async, p.Width * p.Height * 2),
    MEMSET(cuMemsetD2D32_v2, p.Width * p.Height * 4),
    MEMSET(cuMemsetD2D32Async, p.Width * p.Height * 4),
    {"cuMemset*", Op::memset, one_timing},

    ALLOCATE(cuMemAlloc_v2, device, *p.dptr, p.bytesize),
    ALLOCATE(cuMemAllocAsync, device, *p.dptr, p.bytesize),
    ALLOCATE(cuMemAllocFromPoolAsync, device, *p.dptr, p.bytesize),
    ALLOCATE(cuMemAllocPitch_v2, device, *p.dptr, *p.pPitch * p.Height),
    ALLOCATE(cuMemCreate, device, *p.handle, p.size),
    ALLOCATE(cuMemAllocManaged, managed, *p.dptr, p.bytesize),
    ALLOCATE(cuMemAllocHost_v2, pinned, *p.pp, p.bytesize),
    ALLOCATE(cuMemHostAlloc, pinned, *p.pp, p.bytesize),
    ALLOCATE(cuMemHostRegister_v2, pinned, p.p, p.bytesize),
    ALLOCATE(cuArrayCreate_v2, array, *p.pHandle, array_bytes(*p.pAllocateArray, 1)),
    ALLOCATE(cuArray3DCreate_v2, array, *p.pHandle, array_bytes(*p.pAllocateArray, p.pAllocateArray->Depth)),
    ALLOCATE(cuMipmappedArrayCreate, array, *p.pHandle,
             array_bytes(*p.pMipmappedArrayDesc, p.pMipmappedArrayDesc->Depth)),
    FREE(cuMemFree_v2, device, p.dptr),
    FREE(cuMemFreeAsync, device, p.dptr),
    FREE(cuMemRelease, device, p.handle),
    FREE(cuMemFreeHost, pinned, p.p),
    FREE(cuMemHostUnregister, pinned, p.p),
    FREE(cuArrayDestroy, array, p.hArray),
    FREE(cuMipmappedArrayDestroy, array, p.hMipmappedArray),

#undef cuMemPrefetchAsync  // cuda.h makes it a name for the next one.
    PREFETCH(cuMemPrefetchAsync, p.dstDevice != CU_DEVICE_CPU),
    PREFETCH(cuMemPrefetchAsync_v2, p.location.type == CU_MEM_LOCATION_TYPE_DEVICE),

    {"cuCtxSynchronize*", Op::synchronise},
    {"cuStreamSynchronize", Op::synchronise},
    {"cuEventSynchronize", Op::synchronise},

    LOAD(cuModuleLoad, module, identify_file(p.fname)),
    LOAD(cuModuleLoadData, module, identify_image(p.image)),
    LOAD(cuModuleLoadDataEx, module, identify_image(p.image, {p.numOptions, p.options, p.optionValues})),
    LOAD(cuModuleLoadFatBinary, module, identify_image(p.fatCubin)),
    LOAD(cuLibraryLoadData, library, identify_image(p.code, {p.numJitOptions, p.jitOptions, p.jitOptionsValues})),
    LOAD(cuLibraryLoadFromFile, library, identify_file(p.fileName, {p.numJitOptions, p.jitOptions, p.jitOptionsValues})),
    PART(cuModuleGetFunction, hfunc, hmod),
    PART(cuLibraryGetKernel, pKernel, library),
    NOTE(cuLibraryGetModule, set_module(*p.pMod, module_of(p.library))),
    PART(cuKernelGetFunction, pFunc, kernel),
    {"cuModuleLoad*", Op::load},
    {"cuLibraryLoad*", Op::load},
    {"cuLink*", Op::load},

    CREATE(cuStreamCreate, stream, phStream),
    CREATE(cuStreamCreateWithPriority, stream, phStream),
    CREATE(cuGreenCtxStreamCreate, stream, phStream),
    CREATE(cuEventCreate, event, phEvent),
    CREATE(cuIpcOpenEventHandle, event, phEvent),
    RELEASE(cuStreamDestroy_v2, stream, hStream),
    RELEASE(cuEventDestroy_v2, event, hEvent),
    RELEASE(cuModuleUnload, module, hmod),
    RELEASE(cuLibraryUnload, module, library),

    EFFECT("cuStreamBeginCapture*", begins_capture),
    EFFECT("cuStreamBeginRecapture*", begins_capture),
    EFFECT("cuStreamEndCapture*", ends_capture),
    EFFECT("cuStreamWriteValue*", changes_memory),
    EFFECT("cuStreamBatchMemOp*", changes_memory),
    EFFECT("cuMem*", changes_memory),

    {"cudaLaunchHostFunc*", Op::other},
    {"cudaLaunch*", Op::launch},
    {"__cudaLaunchKernel", Op::launch},
    {"cudaGraphLaunch", Op::graph},
    {"cudaMemcpy*", Op::copy},
    {"cudaMemset*", Op::memset},
    {"*", Op::other},
};

std::atomic<const Function*> known[2][kMostFunctions];

}  // namespace

bool matches(std::string_view pattern, std::string_view name) {
  if (pattern.back() == '*') return name.substr(0, pattern.size() - 1) == pattern.substr(0, pattern.size() - 1);
  return name.substr(0, name.rfind("_pt")) == pattern;
}

const Function& function_of(CUpti_CallbackDomain domain, CUpti_CallbackId id, const char* name) {
  std::atomic<const Function*> unlisted{nullptr};
  auto& slot = id < kMostFunctions ? known[domain == CUPTI_CB_DOMAIN_RUNTIME_API][id] : unlisted;
  if (const Function* function = slot.load(std::memory_order_relaxed)) return *function;
  auto is_it = [&](const Function& function) { return matches(function.name, name ? name : ""); };
  return *(slot = std::find_if(std::begin(kFunctions), std::end(kFunctions), is_it));
}

}  // namespace collector::cuda
