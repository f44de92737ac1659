#include "cuda/graphs.h"

#include <algorithm>
#include <mutex>
#include <set>
#include <unordered_map>
#include <utility>
#include <vector>

#include "cuda/libraries.h"
#include "cuda/streams.h"
#include "guest.h"

namespace collector::cuda {
namespace {

struct Nodes {
  unsigned count;
  std::set<CUgraphNode> disabled;
  uint32_t last_launch;  // its correlation id

  unsigned enabled() const { return count - std::min<size_t>(count, disabled.size()); }
};
using Counts = std::unordered_map<CUgraphExec, Nodes>;
// For each graph's last launch, by correlation id, the timings that are still to come.
using Awaited = std::unordered_map<uint32_t, unsigned>;
std::mutex mutex;

// The body of a conditional node may not run at all, so it adds nothing.
unsigned count_nodes(CUgraph graph) {
  size_t size = 0;
  if (driver.cuGraphGetNodes(graph, nullptr, &size) != CUDA_SUCCESS) return 1;
  std::vector<CUgraphNode> nodes(size);
  if (size && driver.cuGraphGetNodes(graph, nodes.data(), &size) != CUDA_SUCCESS) return 1;
  unsigned count = 0;
  for (CUgraphNode node : nodes) {
    CUgraphNodeType type;
    CUgraph child;
    if (driver.cuGraphNodeGetType(node, &type) != CUDA_SUCCESS) continue;
    count += type == CU_GRAPH_NODE_TYPE_KERNEL || type == CU_GRAPH_NODE_TYPE_MEMCPY || type == CU_GRAPH_NODE_TYPE_MEMSET;
    if (type == CU_GRAPH_NODE_TYPE_GRAPH && driver.cuGraphChildGraphNodeGetGraph(node, &child) == CUDA_SUCCESS)
      count += count_nodes(child);
  }
  return count;
}

}  // namespace

void add_graph(CUgraphExec executable, CUgraph graph) {
  unsigned count = count_nodes(graph);
  std::lock_guard lock(mutex);
  immortal<Counts>()[executable] = {count, {}, 0};
}

void remove_graph(CUgraphExec executable) {
  std::lock_guard lock(mutex);
  if (auto known = immortal<Counts>().extract(executable)) immortal<Awaited>().erase(known.mapped().last_launch);
}

void forget_graphs() {
  std::lock_guard lock(mutex);
  immortal<Counts>().clear(), immortal<Awaited>().clear();
}

// Only the kinds of node that are timed can be disabled.
void enable_node(CUgraphExec executable, CUgraphNode node, bool enabled) {
  std::lock_guard lock(mutex);
  auto known = immortal<Counts>().find(executable);
  if (known == immortal<Counts>().end()) return;
  if (enabled) known->second.disabled.erase(node);
  else known->second.disabled.insert(node);
}

uint32_t launch_stream(const CUpti_CallbackData& launch) {
  return stream_of(launch, static_cast<const cuGraphLaunch_params*>(launch.functionParams)->hStream).id;
}

unsigned timed_nodes(CUgraphExec executable) {
  std::lock_guard lock(mutex);
  auto known = immortal<Counts>().find(executable);
  return known == immortal<Counts>().end() ? 1 : known->second.enabled();
}

void note_launch(const CUpti_CallbackData& launch) {
  std::lock_guard lock(mutex);
  auto known = immortal<Counts>().find(static_cast<const cuGraphLaunch_params*>(launch.functionParams)->hGraph);
  if (known == immortal<Counts>().end()) return;
  immortal<Awaited>().erase(std::exchange(known->second.last_launch, launch.correlationId));
  if (unsigned count = known->second.enabled()) immortal<Awaited>()[launch.correlationId] = count;
}

void note_node_timed(uint32_t correlation) {
  std::lock_guard lock(mutex);
  auto awaited = immortal<Awaited>().find(correlation);
  if (awaited != immortal<Awaited>().end() && --awaited->second == 0) immortal<Awaited>().erase(awaited);
}

bool last_launch_is_timed(CUgraphExec executable) {
  std::lock_guard lock(mutex);
  auto known = immortal<Counts>().find(executable);
  return known == immortal<Counts>().end() || !immortal<Awaited>().count(known->second.last_launch);
}

}  // namespace collector::cuda
