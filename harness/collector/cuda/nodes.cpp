#include "cuda/nodes.h"

#include <mutex>
#include <unordered_map>
#include <vector>

#include "cuda/arguments.h"
#include "cuda/commands.h"
#include "cuda/libraries.h"
#include "guest.h"
#include "modules.h"
#include "settings.h"

namespace collector::cuda {
namespace {

using Nodes = std::vector<CUgraphNode>;
using Stacks = std::unordered_map<CUgraphNode, uint32_t>;
std::mutex mutex;

uint32_t stack_of(CUgraphNode node) {
  std::lock_guard lock(mutex);
  auto known = immortal<Stacks>().find(node);
  return known == immortal<Stacks>().end() ? 0 : known->second;
}

template <typename Kernel>
void describe_kernel(Command& command, const Kernel& k, CUfunction function) {
  const char* name = nullptr;
  if (driver.cuFuncGetName && driver.cuFuncGetName(&name, function) != CUDA_SUCCESS && driver.cuKernelGetName)
    driver.cuKernelGetName(&name, CUkernel(function));
  command->op = Op::launch;
  if (Writer* writer = Writer::get(); writer && name) command->kernel = kernel_text(*writer, name, function);
  if (settings().capture_arguments) command->arguments = record_arguments(function, k.kernelParams, k.extra, name, true);
  command.numbers("grid", {k.gridDimX, k.gridDimY, k.gridDimZ}).numbers("block", {k.blockDimX, k.blockDimY, k.blockDimZ});
  command.numbers("shared", {k.sharedMemBytes});
}

void describe(Command& command, const CUDA_KERNEL_NODE_PARAMS_v1& k) { describe_kernel(command, k, k.func); }
void describe(Command& command, const CUDA_KERNEL_NODE_PARAMS_v2& k) { describe_kernel(command, k, k.func ? k.func : CUfunction(k.kern)); }

char letter(CUmemorytype type, CUdeviceptr address) {
  if (type == CU_MEMORYTYPE_UNIFIED && driver.cuPointerGetAttribute) driver.cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address);
  return type == CU_MEMORYTYPE_ARRAY ? 'A' : type == CU_MEMORYTYPE_DEVICE ? 'D' : 'H';
}

void describe(Command& command, const CUDA_MEMCPY3D& copy) {
  const char direction[] = {letter(copy.srcMemoryType, copy.srcDevice), 't', 'o', letter(copy.dstMemoryType, copy.dstDevice), 0};
  describe_volume(command, copy).word("direction", direction)->op = Op::copy;
}

void describe(Command& command, const CUDA_MEMSET_NODE_PARAMS& fill) {
  describe_fill(command, fill.dst, fill.value, fill.elementSize, fill.width, fill.height, fill.pitch)->op = Op::memset;
}

template <typename Parameters>
void ask(Command& command, CUresult (*get)(CUgraphNode, Parameters*), CUgraphNode node) {
  if (Parameters parameters{}; get && get(node, &parameters) == CUDA_SUCCESS) describe(command, parameters);
}

// A child graph's nodes stand among its parent's. They follow what its node follows, and that node follows them.
Nodes record_nodes(CallRecord& call, CUgraph graph, const Nodes& before) {
  size_t size = 0, count = 0;
  driver.cuGraphGetNodes(graph, nullptr, &size), driver.cuGraphGetEdges_v2(graph, nullptr, nullptr, nullptr, &count);
  Nodes nodes(size), from(count), to(count);
  std::vector<CUgraphEdgeData> kinds(count);
  if (size && driver.cuGraphGetNodes(graph, nodes.data(), &size) != CUDA_SUCCESS) return {};
  if (count && driver.cuGraphGetEdges_v2(graph, from.data(), to.data(), kinds.data(), &count) != CUDA_SUCCESS) return {};
  std::unordered_map<CUgraphNode, Nodes> earlier;
  for (size_t i = 0; i < count; ++i) earlier[to[i]].push_back(from[i]);
  for (CUgraphNode node : nodes) {
    Nodes awaited = earlier.count(node) ? earlier[node] : before;
    auto type = CU_GRAPH_NODE_TYPE_EMPTY;
    driver.cuGraphNodeGetType(node, &type);
    if (CUgraph child; type == CU_GRAPH_NODE_TYPE_GRAPH && driver.cuGraphChildGraphNodeGetGraph(node, &child) == CUDA_SUCCESS)
      if (Nodes inner = record_nodes(call, child, awaited); !inner.empty()) awaited = inner;
    Command command(call);
    command.is(Verb::node).gives(node)->op = Op::other, command->stack = stack_of(node);
    for (CUgraphNode each : awaited) command.awaits(each);
    if (type == CU_GRAPH_NODE_TYPE_KERNEL) ask(command, driver.cuGraphKernelNodeGetParams_v2, node);
    if (type == CU_GRAPH_NODE_TYPE_MEMCPY) ask(command, driver.cuGraphMemcpyNodeGetParams, node);
    if (type == CU_GRAPH_NODE_TYPE_MEMSET) ask(command, driver.cuGraphMemsetNodeGetParams, node);
    if (command->op == Op::other) command.word("kind", type == CU_GRAPH_NODE_TYPE_EMPTY || type == CU_GRAPH_NODE_TYPE_GRAPH ? "empty" : "opaque");
    command.write();
    for (auto unfollowed : {CU_GRAPH_NODE_TYPE_WAIT_EVENT, CU_GRAPH_NODE_TYPE_EVENT_RECORD, CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT})
      if (type == unfollowed) Command(call).is(Verb::gate).write();
  }
  return nodes;
}

}  // namespace

void set_node_stack(CUgraphNode node, uint32_t stack) {
  std::lock_guard lock(mutex);
  if (stack) immortal<Stacks>()[node] = stack;
  else immortal<Stacks>().erase(node);
}

void record_graph(CallRecord& call, CUgraphExec executable, CUgraph graph, bool is_update) {
  Command(call).is(Verb::graph).to(executable).from(is_update ? graph : nullptr).write();
  if (graph && driver.cuGraphGetEdges_v2) record_nodes(call, graph, {});
}

template <typename Parameters>
void amend_node(CallRecord& call, CUgraphExec executable, CUgraphNode node, const Parameters& parameters) {
  Command(call).is(Verb::graph).to(executable).gives(node).write();
  Command command(call);
  describe(command.is(Verb::node).gives(node), parameters);
  command.write();
}

template void amend_node(CallRecord&, CUgraphExec, CUgraphNode, const CUDA_KERNEL_NODE_PARAMS_v1&);
template void amend_node(CallRecord&, CUgraphExec, CUgraphNode, const CUDA_KERNEL_NODE_PARAMS_v2&);
template void amend_node(CallRecord&, CUgraphExec, CUgraphNode, const CUDA_MEMCPY3D&);
template void amend_node(CallRecord&, CUgraphExec, CUgraphNode, const CUDA_MEMSET_NODE_PARAMS&);

}  // namespace collector::cuda
