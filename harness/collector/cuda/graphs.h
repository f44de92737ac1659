// How many timings a launch of each graph should give.
#pragma once

#include <cuda.h>

namespace collector::cuda {

void add_graph(CUgraphExec executable, CUgraph graph);
void remove_graph(CUgraphExec executable);
unsigned timed_nodes(CUgraphExec executable);

}  // namespace collector::cuda
