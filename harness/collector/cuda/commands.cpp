// What each function of the driver asks for. Which of them wait follows the driver API's page "API synchronization
// behavior". Freeing memory also waits for the device, which that page only allows.
#include "cuda/commands.h"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "cuda/functions.h"
#include "cuda/launches.h"
#include "cuda/nodes.h"
#include "cuda/streams.h"
#include "settings.h"

namespace collector::cuda {
namespace {

// Whatever a row leaves unwritten is not recorded.
struct Reader {
  Command& command;
  const CUpti_CallbackData& data;

  void submit(const Command&, CUstream stream) const {
    if (!is_captured(stream)) command.on(stream_of(data, stream)).write();
  }
  void submit_and_wait(const Command&) const { submit(command.blocks(Blocks::host_memory), nullptr); }
  void wait_for_context(const Command&, uint32_t context) const { command.on({0, context}).write(); }

  template <typename Memory>
  Command& declare(Memory memory) const { return command.is(Verb::declare).to(memory); }

  template <typename Descriptor>
  Command& array(const void* handle, const Descriptor& a, size_t depth) const {
    return declare(handle).numbers("size", {int64_t(a.Width), int64_t(a.Height), int64_t(depth)}).numbers("format", {a.Format, a.NumChannels});
  }

  void stream(CUstream made, unsigned flags, int priority) const {
    command.is(Verb::stream).flags("flags", flags, {{CU_STREAM_NON_BLOCKING, "non-blocking"}}).numbers("priority", {priority});
    command.on(stream_of(data, made)).write();
  }

  void global(const CUdeviceptr* address, const size_t* bytes, const char* name) const {
    if (address) command->bytes = bytes ? *bytes : 1, declare(*address).word("kind", "global").word("name", name).write();
  }

  void texture(const CUDA_RESOURCE_DESC& r, const CUDA_TEXTURE_DESC& t) const {
    uint64_t memory;  // Each member of the union starts with it.
    memcpy(&memory, &r.res, sizeof memory);
    declare(0).from(memory).word("kind", "texture").numbers("addressing", {t.addressMode[0], t.addressMode[1], t.addressMode[2]});
    command.numbers("filter", {t.filterMode}).flags("flags", t.flags, {{1, "read-as-integer"}, {2, "normalized"}}).write();
  }

  // A launch's record of work has its stream. Most launches have no more to say.
  void launch(bool is_special) const {
    if (is_special || settings().capture_arguments) submit(command, read_launch(data).stream);
  }

  bool attributes(const CUlaunchConfig& config) const {
    std::for_each_n(config.attrs, config.numAttrs, [&](const CUlaunchAttribute& each) {
      auto& [x, y, z] = each.value.clusterDim;
      if (each.id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) command.numbers("cluster", {x, y, z});
      if (each.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE && each.value.cooperative) command.word("cooperative", "yes");
      if (each.id == CU_LAUNCH_ATTRIBUTE_PRIORITY) command.numbers("priority", {each.value.priority});
      if (each.id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT) command.gives(each.value.programmaticEvent.event);
    });
    return config.numAttrs;
  }
};

constexpr std::initializer_list<Flag> kHostFlags = {{1, "portable"}, {2, "mapped"}, {4, "write-combined"}};

struct Row {
  std::string_view name;
  void (*read)(const Reader&);
};

// `p` is the function's parameters, and `c` its command.
#define ROW(name, ...) NAMED(#name, name##_params, __VA_ARGS__)
#define NAMED(name, type, ...)                                                \
  {name, [](const Reader& r) {                                                \
     [[maybe_unused]] auto& p = *static_cast<const type*>(r.data.functionParams); \
     [[maybe_unused]] Command& c = r.command;                                 \
     __VA_ARGS__;                                                             \
   }}
#define ANY(pattern, ...) NAMED(pattern, char, __VA_ARGS__)
#define SYNCHRONOUS(name, ...) NAMED(#name, name##_params, r.submit_and_wait(__VA_ARGS__))
#define QUEUED(name, ...) NAMED(#name, name##_params, r.submit(__VA_ARGS__, p.hStream))
#define STREAM_FIRST(pattern, ...) NAMED(pattern, CUstream, r.submit(__VA_ARGS__, p))
#define BOTH(plain, queued, ...) \
  NAMED(#plain, plain##_params, r.submit_and_wait(__VA_ARGS__)), NAMED(#queued, queued##_params, r.submit(__VA_ARGS__, p.hStream))

// The first match wins.
const Row kRows[] = {
    STREAM_FIRST("cuLaunchHostFunc*", c.is(Verb::callback)),
    QUEUED(cuStreamAddCallback, c.is(Verb::callback)),
    ROW(cuLaunchKernelEx, r.launch(r.attributes(*p.config))),
    ANY("cuLaunchCooperativeKernel", c.word("cooperative", "yes"), r.launch(true)),
    ANY("cuLaunch*", r.launch(false)),

    BOTH(cuMemcpy, cuMemcpyAsync, c.from(p.src).to(p.dst)),
    BOTH(cuMemcpyPeer, cuMemcpyPeerAsync, c.from(p.srcDevice).to(p.dstDevice)),
    BOTH(cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2, c.from(p.srcHost).to(p.dstDevice)),
    BOTH(cuMemcpyDtoH_v2, cuMemcpyDtoHAsync_v2, c.from(p.srcDevice).to(p.dstHost)),
    BOTH(cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2, c.from(p.srcDevice).to(p.dstDevice)),
    BOTH(cuMemcpyHtoA_v2, cuMemcpyHtoAAsync_v2, c.from(p.srcHost).to(p.dstArray, p.dstOffset)),
    BOTH(cuMemcpyAtoH_v2, cuMemcpyAtoHAsync_v2, c.from(p.srcArray, p.srcOffset).to(p.dstHost)),
    SYNCHRONOUS(cuMemcpyAtoD_v2, c.from(p.srcArray, p.srcOffset).to(p.dstDevice)),
    SYNCHRONOUS(cuMemcpyDtoA_v2, c.from(p.srcDevice).to(p.dstArray, p.dstOffset)),
    SYNCHRONOUS(cuMemcpyAtoA_v2, c.from(p.srcArray, p.srcOffset).to(p.dstArray, p.dstOffset)),
    BOTH(cuMemcpy2D_v2, cuMemcpy2DAsync_v2, describe_box(c, *p.pCopy)),
    SYNCHRONOUS(cuMemcpy2DUnaligned_v2, describe_box(c, *p.pCopy)),
    BOTH(cuMemcpy3D_v2, cuMemcpy3DAsync_v2, describe_volume(c, *p.pCopy)),
    BOTH(cuMemcpy3DPeer, cuMemcpy3DPeerAsync, describe_volume(c, *p.pCopy)),

    BOTH(cuMemsetD8_v2, cuMemsetD8Async, describe_fill(c, p.dstDevice, p.uc, 1, p.N)),
    BOTH(cuMemsetD16_v2, cuMemsetD16Async, describe_fill(c, p.dstDevice, p.us, 2, p.N)),
    BOTH(cuMemsetD32_v2, cuMemsetD32Async, describe_fill(c, p.dstDevice, p.ui, 4, p.N)),
    BOTH(cuMemsetD2D8_v2, cuMemsetD2D8Async, describe_fill(c, p.dstDevice, p.uc, 1, p.Width, p.Height, p.dstPitch)),
    BOTH(cuMemsetD2D16_v2, cuMemsetD2D16Async, describe_fill(c, p.dstDevice, p.us, 2, p.Width, p.Height, p.dstPitch)),
    BOTH(cuMemsetD2D32_v2, cuMemsetD2D32Async, describe_fill(c, p.dstDevice, p.ui, 4, p.Width, p.Height, p.dstPitch)),
#undef cuMemPrefetchAsync  // cuda.h makes it a name for the next one.
    QUEUED(cuMemPrefetchAsync, c.to(p.devPtr)),
    QUEUED(cuMemPrefetchAsync_v2, c.to(p.devPtr)),

    QUEUED(cuMemAllocAsync, r.declare(*p.dptr).word("kind", "pooled")),
    QUEUED(cuMemAllocFromPoolAsync, r.declare(*p.dptr).word("kind", "pooled")),
    ROW(cuMemAllocManaged, r.declare(*p.dptr).flags("flags", p.flags & ~CU_MEM_ATTACH_GLOBAL, {{CU_MEM_ATTACH_HOST, "attach-host"}}).write()),
    ROW(cuMemHostAlloc, r.declare(*p.pp).flags("flags", p.Flags, kHostFlags).write()),
    ROW(cuMemHostRegister_v2, r.declare(p.p).word("kind", "registered").flags("flags", p.Flags, {{1, "portable"}, {2, "mapped"}, {8, "read-only"}}).write()),
    ROW(cuArrayCreate_v2, r.array(*p.pHandle, *p.pAllocateArray, 0).write()),
    ROW(cuArray3DCreate_v2, r.array(*p.pHandle, *p.pAllocateArray, p.pAllocateArray->Depth).flags("flags", p.pAllocateArray->Flags, {}).write()),
    ROW(cuModuleGetGlobal_v2, r.global(p.dptr, p.bytes, p.name)),
    ROW(cuLibraryGetGlobal, r.global(p.dptr, p.bytes, p.name)),
    ROW(cuTexObjectCreate, if (p.pTexDesc) r.texture(*p.pResDesc, *p.pTexDesc)),
    QUEUED(cuMemFreeAsync, c.to(p.dptr)),
    ROW(cuMemFree_v2, if (p.dptr) r.wait_for_context(c.to(p.dptr).blocks(Blocks::yes), 0)),
    ROW(cuMemFreeHost, if (p.p) r.wait_for_context(c.is(Verb::observe), 0)),
    ANY("cuMemHostUnregister", r.wait_for_context(c.is(Verb::observe), 0)),
    ANY("cuCtxDestroy*", r.wait_for_context(c.is(Verb::observe), 0)),

    ROW(cuStreamCreate, r.stream(*p.phStream, p.Flags, 0)),
    ROW(cuStreamCreateWithPriority, r.stream(*p.phStream, p.flags, p.priority)),
    ANY("cuStreamBeginCapture*", note_capture()),
    QUEUED(cuEventRecord, c.is(Verb::mark).gives(p.hEvent)),
    QUEUED(cuEventRecordWithFlags, c.is(Verb::mark).gives(p.hEvent)),
    QUEUED(cuStreamWaitEvent, c.is(Verb::wait).awaits(p.hEvent)),
    QUEUED(cuStreamSynchronize, c.is(Verb::synchronise)),
    QUEUED(cuStreamQuery, c.is(Verb::observe)),
    ROW(cuEventSynchronize, c.is(Verb::synchronise).awaits(p.hEvent).write()),
    ROW(cuEventQuery, c.is(Verb::observe).awaits(p.hEvent).write()),
    ROW(cuEventElapsedTime_v2, c.is(Verb::observe).awaits(p.hStart).awaits(p.hEnd).write()),
    NAMED("cuEventElapsedTime", cuEventElapsedTime_v2_params, c.is(Verb::observe).awaits(p.hStart).awaits(p.hEnd).write()),
    ANY("cuCtxSynchronize", r.wait_for_context(c.is(Verb::synchronise), r.data.contextUid)),
    ROW(cuCtxSynchronize_v2, r.wait_for_context(c.is(Verb::synchronise), !p.ctx || p.ctx == r.data.context ? r.data.contextUid : 0)),
    ROW(cuStreamWriteValue32_v2, r.submit(c.to(p.addr).value(&p.value, sizeof p.value), p.stream)),
    ROW(cuStreamWriteValue64_v2, r.submit(c.to(p.addr).value(&p.value, sizeof p.value), p.stream)),
    ANY("cuCtxRecordEvent", c.is(Verb::gate).write()),
    ANY("cuCtxWaitEvent", c.is(Verb::gate).write()),
    ANY("cuGreenCtxRecordEvent", c.is(Verb::gate).write()),
    ANY("cuGreenCtxWaitEvent", c.is(Verb::gate).write()),
    STREAM_FIRST("cuStreamWaitValue*", c.is(Verb::gate)),
    STREAM_FIRST("cuStreamBatchMemOp*", c.is(Verb::gate)),
    ROW(cuWaitExternalSemaphoresAsync, r.submit(c.is(Verb::gate), p.stream)),

    QUEUED(cuGraphLaunch, c.to(p.hGraph)),
    ROW(cuGraphInstantiate, record_graph(c.call(), *p.phGraphExec, p.hGraph)),
    ROW(cuGraphInstantiate_v2, record_graph(c.call(), *p.phGraphExec, p.hGraph)),
    ROW(cuGraphInstantiateWithFlags, record_graph(c.call(), *p.phGraphExec, p.hGraph)),
    ROW(cuGraphInstantiateWithParams, record_graph(c.call(), *p.phGraphExec, p.hGraph)),
    ROW(cuGraphExecUpdate, record_graph(c.call(), p.hGraphExec, p.hGraph, true)),
    ROW(cuGraphExecUpdate_v2, record_graph(c.call(), p.hGraphExec, p.hGraph, true)),
    ROW(cuGraphExecKernelNodeSetParams, amend_node(c.call(), p.hGraphExec, p.hNode, *p.nodeParams)),
    ROW(cuGraphExecKernelNodeSetParams_v2, amend_node(c.call(), p.hGraphExec, p.hNode, *p.nodeParams)),
    ROW(cuGraphExecMemcpyNodeSetParams, amend_node(c.call(), p.hGraphExec, p.hNode, *p.copyParams)),
    ROW(cuGraphExecMemsetNodeSetParams, amend_node(c.call(), p.hGraphExec, p.hNode, *p.memsetParams)),
    ROW(cuGraphNodeSetEnabled, c.is(Verb::graph).to(p.hGraphExec).gives(p.hNode).word("enabled", p.isEnabled ? "yes" : "no").write()),
    ROW(cuGraphExecNodeSetParams, record_graph(c.call(), p.hGraphExec, nullptr)),
    ROW(cuGraphExecChildGraphNodeSetParams, record_graph(c.call(), p.hGraphExec, nullptr)),
    {"*", nullptr},
};

std::atomic<const Row*> known[kMostFunctions];

}  // namespace

Command& describe_fill(Command& command, CUdeviceptr target, uint32_t value, size_t size, size_t width, size_t height, size_t pitch) {
  command.to(target)->bytes = width * size;
  if (height > 1) command.box({}, {target, 0, {}, pitch}, {width * size, height, 1});
  return command.value(&value, std::min(size, sizeof value));
}

void record_command(CallRecord& call, CUpti_CallbackId id, const CUpti_CallbackData& data, Op op) {
  if (id >= kMostFunctions) return;
  if (id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel && !settings().capture_arguments) return;  // The commonest call.
  const Row* row = known[id].load(std::memory_order_relaxed);
  if (!row) known[id] = row = std::find_if(std::begin(kRows), std::end(kRows), [&](auto& each) { return matches(each.name, data.functionName); });
  if (!row->read) return;
  Command command(call);
  command->op = op;
  row->read({command, data});
}

}  // namespace collector::cuda
