// Records what a graph will do each time that it is launched. The driver is asked, so it does not matter whether
// the graph was captured or built.
#pragma once

#include <cupti.h>

#include "records.h"

namespace collector::cuda {

// Remembers the line that made a node. A stack of 0 forgets it.
void set_node_stack(CUgraphNode node, uint32_t stack);

// Without a graph, it records only that the earlier description no longer holds.
void record_graph(CallRecord& call, CUgraphExec executable, CUgraph graph, bool is_update = false);

// For the parameters of a kernel, a copy or a fill.
template <typename Parameters>
void amend_node(CallRecord& call, CUgraphExec executable, CUgraphNode node, const Parameters& parameters);

}  // namespace collector::cuda
