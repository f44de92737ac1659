#include "cuda/counters/results.h"

#include <cstring>

#include "cuda/launches.h"
#include "cuda/libraries.h"
#include "cuda/streams.h"
#include "guest.h"
#include "writer.h"

namespace collector::cuda::counters {
namespace {

// -1, which the spool reads as "not said", if the driver does not answer.
int attribute(CUfunction function, CUfunction_attribute wanted, CUdevice device) {
  int value = -1;
  if (function && driver.cuFuncGetAttribute(&value, wanted, function) != CUDA_SUCCESS && driver.cuKernelGetAttribute)
    driver.cuKernelGetAttribute(&value, wanted, CUkernel(function), device);
  return value;
}

WorkRecord describe(const CUpti_CallbackData& call) {
  Launch launch = read_launch(call);
  WorkRecord work{};
  work.api = Api::cuda;
  work.op = Op::launch;
  work.correlation = call.correlationId;
  profiler.cuptiGetDeviceId(call.context, &work.device);
  profiler.cuptiGetContextId(call.context, &work.context);
  work.stream = stream_of(call, launch.stream).id;
  work.block_x = launch.block[0];
  work.block_y = launch.block[1];
  work.block_z = launch.block[2];
  work.global_x = uint64_t(launch.grid[0]) * launch.block[0];
  work.global_y = uint64_t(launch.grid[1]) * launch.block[1];
  work.global_z = uint64_t(launch.grid[2]) * launch.block[2];
  work.dynamic_shared = launch.function ? launch.shared : -1;
  work.static_shared = attribute(launch.function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, work.device);
  work.local_memory = attribute(launch.function, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, work.device);
  int registers = attribute(launch.function, CU_FUNC_ATTRIBUTE_NUM_REGS, work.device);
  work.registers = registers < 0 ? 0 : std::max(registers, 16);  // CUPTI gives what is allotted, at least 16.
  return work;
}

}  // namespace

void record_replay(const CUpti_CallbackData& call, const Values& values) {
  Writer* writer = Writer::get();
  if (!writer) return;
  WorkRecord work = describe(call);
  work.kernel = writer->text(call.symbolName);
  work.end = now();
  for (auto [name, value] : values) {
    CounterRecord counter{};
    counter.value = value;
    counter.correlation = call.correlationId;
    counter.name = writer->text(name);
    writer->append(counter);
    if (!strcmp(name, "gpu__time_duration.sum") && value >= 0 && value < work.end) work.start = work.end - uint64_t(value);
  }
  writer->append(work);
}

}  // namespace collector::cuda::counters
