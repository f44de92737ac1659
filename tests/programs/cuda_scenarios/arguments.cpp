// Programs whose arguments and order of work a baseline must tell apart.
#include <unistd.h>

#include "scenarios.h"

namespace {

// `number` is how many bytes the packed buffer lacks. The seed and the struct's padding differ in each run.
void arguments() {
  Gpu gpu;
  gpu.allocate(64);  // Never used, so it gets no number.
  struct {
    char sign = -1;
    struct { int count = 16, padding = getpid(); CUdeviceptr values; long long first = 2; } range;
    short offset = 7;
    double factor = 1.5;
    int seed = getpid();
    char spare[20] = {};
  } all;
  all.range.values = gpu.allocate(4096) + 256;
  size_t size = sizeof all - sizeof all.spare - number;
  void* pointers[] = {&all.sign, &all.range, &all.offset, &all.factor, &all.seed};
  void* packed[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &all, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
  CUfunction scale = gpu.kernel("scale");
  CHECK(cuLaunchKernel(scale, 1, 1, 1, 16, 1, 1, 0, nullptr, pointers, nullptr));
  cuLaunchKernel(scale, 2, 1, 1, 8, 1, 1, 0, nullptr, nullptr, packed);
}

// Memory from before the capture range, with its two inputs swapped if `number` says so.
void unknown_memory() {
  Gpu gpu;
  int count = 0;
  CUdeviceptr a = gpu.allocate(64), b = gpu.allocate(64);
  void* arguments[] = {&count, number ? &b : &a, number ? &a : &b, &a};
  CUfunction add = gpu.kernel("add");
  cuProfilerStart();
  CHECK(cuMemcpyHtoD(a, host, 64) || cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
}

void graph_among_launches() {
  Gpu gpu;
  CUstream stream = gpu.new_stream();
  CUgraph captured;
  CUgraphExec executable;
  CHECK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  gpu.spin(1, 0, stream);
  CHECK(cuStreamEndCapture(stream, &captured) || cuGraphInstantiate(&executable, captured, 0));
  for (CUstream on : {stream, CUstream()}) CHECK(cuMemsetD8Async(gpu.allocate(8), 0, 8, on) || cuGraphLaunch(executable, on));
}

}  // namespace

const Scenarios kArguments = {
    {"arguments", arguments},
    {"unknown-memory", unknown_memory},
    {"graph-among-launches", graph_among_launches},
};
