// Modules, launches and graphs. A kernel takes 2 µs, except `spin`, which takes what its argument says.
#include "api.h"

struct CUmod_st {
  std::string ptx;
};

namespace {

CUresult launch(const cuLaunchKernel_params& p) {
  if (!p.f) return CUDA_ERROR_INVALID_HANDLE;
  unsigned threads = p.blockDimX * p.blockDimY * p.blockDimZ;
  REQUIRE(p.gridDimX && p.gridDimY && p.gridDimZ && threads && threads <= 1024);
  Work work{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL};
  work.function = p.f;
  work.grid[0] = p.gridDimX, work.grid[1] = p.gridDimY, work.grid[2] = p.gridDimZ;
  work.block[0] = p.blockDimX, work.block[1] = p.blockDimY, work.block[2] = p.blockDimZ;
  work.shared = p.sharedMemBytes;
  if (p.f->name == "spin") work.duration = 1 + *static_cast<long long*>(p.kernelParams[0]);
  return submit(work, p.hStream);
}

CUresult launch_graph(CUgraphExec graph, CUstream stream) {
  REQUIRE(graph);
  for (Work node : graph->nodes) {
    node.graph = 1;
    if (CUresult status = submit(node, stream)) return status;
  }
  return CUDA_SUCCESS;
}

CUgraphNodeType type_of(CUgraphNode node) {
  if (node->kind == CUPTI_ACTIVITY_KIND_MEMCPY) return CU_GRAPH_NODE_TYPE_MEMCPY;
  return node->kind == CUPTI_ACTIVITY_KIND_MEMSET ? CU_GRAPH_NODE_TYPE_MEMSET : CU_GRAPH_NODE_TYPE_KERNEL;
}

}  // namespace

DRIVER(cuModuleLoadData, (CUmodule * module, const void* image), (module, image), REQUIRE(image);
       return give(module, new CUmod_st{static_cast<const char*>(image)}))
DRIVER(cuModuleGetFunction, (CUfunction * function, CUmodule module, const char* name), (function, module, name),
       REQUIRE(module && name);
       if (module->ptx.find(".entry " + std::string(name) + "(") == std::string::npos) return CUDA_ERROR_NOT_FOUND;
       return give(function, new CUfunc_st{name}))
DRIVER_LAUNCH(cuLaunchKernel, f,
              (CUfunction f, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
               unsigned shared, CUstream stream, void** arguments, void** extra),
              (f, gx, gy, gz, bx, by, bz, shared, stream, arguments, extra), return launch(passed))

DRIVER(cuStreamBeginCapture_v2, (CUstream stream, CUstreamCaptureMode mode), (stream, mode), REQUIRE(stream);
       stream->capture = new CUgraph_st; return CUDA_SUCCESS)
DRIVER(cuStreamEndCapture, (CUstream stream, CUgraph* graph), (stream, graph), REQUIRE(stream && stream->capture);
       CUgraph captured = stream->capture; stream->capture = nullptr; return give(graph, captured))
DRIVER(cuGraphInstantiateWithFlags, (CUgraphExec * out, CUgraph graph, unsigned long long flags), (out, graph, flags),
       REQUIRE(graph); return give(out, new CUgraphExec_st{*graph}))
DRIVER(cuGraphLaunch, (CUgraphExec graph, CUstream stream), (graph, stream), return launch_graph(graph, stream))
DRIVER(cuGraphGetNodes, (CUgraph graph, CUgraphNode* nodes, size_t* count), (graph, nodes, count),
       for (size_t i = 0; nodes && i < graph->nodes.size(); ++i) nodes[i] = &graph->nodes[i];
       return give(count, graph->nodes.size()))
DRIVER(cuGraphNodeGetType, (CUgraphNode node, CUgraphNodeType* type), (node, type), return give(type, type_of(node)))
CUresult cuGraphChildGraphNodeGetGraph(CUgraphNode, CUgraph*) { return CUDA_ERROR_INVALID_VALUE; }
