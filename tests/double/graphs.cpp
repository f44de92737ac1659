// Graphs, captured or built node by node. A launch runs the nodes in the order they were added. None is ever freed.
#include <algorithm>
#include <set>

#include "api.h"

struct CUgraphNode_st {
  Work work;
  std::vector<CUgraphNode> dependencies;
  CUgraphNodeType type = CU_GRAPH_NODE_TYPE_KERNEL;
  CUDA_KERNEL_NODE_PARAMS kernel{};
  CUDA_MEMCPY3D copy{};
  CUDA_MEMSET_NODE_PARAMS fill{};
};
struct CUgraph_st {
  std::vector<CUgraphNode> nodes;
  std::vector<CUstream> capturing;
};
struct CUgraphExec_st {
  std::vector<CUgraphNode> nodes;
  std::set<CUgraphNode> disabled{};
};

namespace {

// Arguments that came in a packed buffer are given back as an array of pointers too.
void keep_arguments(CUDA_KERNEL_NODE_PARAMS& kernel) {
  const char* packed = nullptr;
  for (void** extra = kernel.extra; extra && *extra != CU_LAUNCH_PARAM_END; extra += 2)
    if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER) packed = static_cast<const char*>(extra[1]);
  auto& kept = *new std::vector<void*>;
  for (auto [offset, size] : kernel.func->parameters) {
    const char* value = packed ? packed + offset : kernel.kernelParams ? static_cast<char*>(kernel.kernelParams[kept.size()]) : nullptr;
    kept.push_back(new char[size]{});
    if (value) std::copy_n(value, size, static_cast<char*>(kept.back()));
  }
  kernel.kernelParams = kept.data(), kernel.extra = nullptr;
}

template <typename Parameters>
void keep(Work& work, Parameters& kept) {
  kept = *static_cast<const Parameters*>(work.parameters);
  work.parameters = &kept;
}

template <typename Parameters>
CUresult add(CUgraphNode* out, CUgraph graph, const CUgraphNode* after, size_t count, const Parameters* parameters) {
  REQUIRE(graph && parameters);
  return give(out, add_node(graph, work_of(*parameters), {after, after + count}));
}

CUresult end_capture(CUgraph graph, CUgraph* out) {
  for (CUstream stream : graph->capturing) stream->capture = nullptr, stream->last_nodes.clear();
  return give(out, graph);
}

CUresult list_edges(CUgraph graph, CUgraphNode* from, CUgraphNode* to, CUgraphEdgeData* data, size_t* count) {
  REQUIRE(graph && count);
  size_t found = 0;
  for (CUgraphNode node : graph->nodes)
    for (CUgraphNode dependency : node->dependencies) {
      if (from && found == *count) break;
      if (from) from[found] = dependency, to[found] = node;
      if (from && data) data[found] = {};
      ++found;
    }
  return give(count, found);
}

CUresult launch(CUgraphExec graph, CUstream stream) {
  REQUIRE(graph);
  for (CUgraphNode node : graph->nodes) {
    if (graph->disabled.count(node)) continue;
    Work work = node->work;
    work.graph = 1;
    if (CUresult status = submit(work, stream)) return status;
  }
  return CUDA_SUCCESS;
}

}  // namespace

CUgraphNode add_node(CUgraph graph, const Work& work, std::vector<CUgraphNode> dependencies) {
  auto* node = new CUgraphNode_st{work, dependencies};
  if (work.kind == CUPTI_ACTIVITY_KIND_MEMCPY) node->type = CU_GRAPH_NODE_TYPE_MEMCPY, keep(node->work, node->copy);
  else if (work.kind == CUPTI_ACTIVITY_KIND_MEMSET) node->type = CU_GRAPH_NODE_TYPE_MEMSET, keep(node->work, node->fill);
  else keep(node->work, node->kernel), keep_arguments(node->kernel);
  graph->nodes.push_back(node);
  CUpti_GraphData created{};
  created.graph = graph, created.node = node, created.nodeType = node->type;
  notify_resource(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, current, &created);
  return node;
}

void join_capture(CUstream stream, CUgraph graph, const std::vector<CUgraphNode>& nodes) {
  stream->capture = graph;
  graph->capturing.push_back(stream);
  for (CUgraphNode node : nodes)
    if (!std::count(stream->last_nodes.begin(), stream->last_nodes.end(), node)) stream->last_nodes.push_back(node);
}

DRIVER(cuStreamBeginCapture_v2, (CUstream stream, CUstreamCaptureMode mode), (stream, mode),
       REQUIRE(stream && stream != CU_STREAM_LEGACY); join_capture(stream_of(current, stream), new CUgraph_st, {});
       return CUDA_SUCCESS)
DRIVER(cuStreamEndCapture, (CUstream stream, CUgraph* graph), (stream, graph),
       REQUIRE(stream && stream != CU_STREAM_LEGACY && stream_of(current, stream)->capture);
       return end_capture(stream_of(current, stream)->capture, graph))

DRIVER(cuGraphCreate, (CUgraph * graph, unsigned flags), (graph, flags), return give(graph, new CUgraph_st))
DRIVER(cuGraphDestroy, (CUgraph graph), (graph), REQUIRE(graph); return CUDA_SUCCESS)
DRIVER(cuGraphAddKernelNode_v2,
       (CUgraphNode * out, CUgraph graph, const CUgraphNode* after, size_t count, const CUDA_KERNEL_NODE_PARAMS* kernel),
       (out, graph, after, count, kernel), return add(out, graph, after, count, kernel))
DRIVER(cuGraphAddMemcpyNode,
       (CUgraphNode * out, CUgraph graph, const CUgraphNode* after, size_t count, const CUDA_MEMCPY3D* copy, CUcontext context),
       (out, graph, after, count, copy, context), return add(out, graph, after, count, copy))
DRIVER(cuGraphAddMemsetNode,
       (CUgraphNode * out, CUgraph graph, const CUgraphNode* after, size_t count, const CUDA_MEMSET_NODE_PARAMS* fill, CUcontext context),
       (out, graph, after, count, fill, context), return add(out, graph, after, count, fill))

DRIVER(cuGraphGetNodes, (CUgraph graph, CUgraphNode* nodes, size_t* count), (graph, nodes, count),
       if (nodes) std::copy(graph->nodes.begin(), graph->nodes.end(), nodes);
       return give(count, graph->nodes.size()))
DRIVER(cuGraphGetEdges_v2, (CUgraph graph, CUgraphNode* from, CUgraphNode* to, CUgraphEdgeData* data, size_t* count),
       (graph, from, to, data, count), return list_edges(graph, from, to, data, count))
DRIVER(cuGraphNodeGetType, (CUgraphNode node, CUgraphNodeType* type), (node, type), return give(type, node->type))
DRIVER(cuGraphKernelNodeGetParams_v2, (CUgraphNode node, CUDA_KERNEL_NODE_PARAMS* out), (node, out),
       REQUIRE(node && node->type == CU_GRAPH_NODE_TYPE_KERNEL); return give(out, node->kernel))
DRIVER(cuGraphMemcpyNodeGetParams, (CUgraphNode node, CUDA_MEMCPY3D* out), (node, out),
       REQUIRE(node && node->type == CU_GRAPH_NODE_TYPE_MEMCPY); return give(out, node->copy))
DRIVER(cuGraphMemsetNodeGetParams, (CUgraphNode node, CUDA_MEMSET_NODE_PARAMS* out), (node, out),
       REQUIRE(node && node->type == CU_GRAPH_NODE_TYPE_MEMSET); return give(out, node->fill))
CUresult cuGraphChildGraphNodeGetGraph(CUgraphNode, CUgraph*) { return CUDA_ERROR_INVALID_VALUE; }

DRIVER(cuGraphInstantiateWithFlags, (CUgraphExec * out, CUgraph graph, unsigned long long flags), (out, graph, flags),
       REQUIRE(graph); return give(out, new CUgraphExec_st{graph->nodes}))
DRIVER(cuGraphExecDestroy, (CUgraphExec graph), (graph), REQUIRE(graph); return CUDA_SUCCESS)
DRIVER(cuGraphNodeSetEnabled, (CUgraphExec graph, CUgraphNode node, unsigned on), (graph, node, on), strand_graph_records();
       on ? void(graph->disabled.erase(node)) : void(graph->disabled.insert(node)); return CUDA_SUCCESS)
DRIVER(cuGraphLaunch, (CUgraphExec graph, CUstream stream), (graph, stream), return launch(graph, stream))
