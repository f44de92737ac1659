// A stand-in for libcuda, libcudart and libcupti, in one library, for machines without a GPU.
//
// It runs no kernels. It keeps a clock for each stream, and treats records as an H200 with driver 580
// and CUPTI 12.9 to 13.5 was seen to. The same tests run on a real GPU, which keeps it honest.
//
//   CUDA_VISIBLE_DEVICES=""     no device
//   DOUBLE_CALL_NS=N            a call that allocates or submits takes N ns, and its work starts N ns later
//   DOUBLE_CAPABILITY=N         the devices' compute capability, as in 70 for 7.0
//   DOUBLE_CLASH_NS=N           making a record and flushing each take N ns, and abort if they meet
//   DOUBLE_COUNTERS="A=1 B=-"   the values of native metrics; - for one that the chip lacks
//   DOUBLE_CUPTI_VERSION=N      as cuptiGetVersion gives it
//   DOUBLE_DEVICES=N            N devices
//   DOUBLE_DRIVER_VERSION=N     as cuDriverGetVersion gives it
//   DOUBLE_DROP_EVERY=N         every Nth record is dropped, and counted as dropped
//   DOUBLE_FAULT=N              the status that the kernel `fault` leaves its context with
//   DOUBLE_NO_RECORDS=1         work gives no record, and none is counted as dropped
//   DOUBLE_NO_RANGES=1          a replay gives no values
//   DOUBLE_ODD_RECORDS=1        kernel records have no name, and records of an unknown kind come between
//   DOUBLE_PROFILER_RESULT=N    what cuptiRangeProfilerEnable returns
//   DOUBLE_SUBSCRIBE_RESULT=N   what cuptiSubscribe returns
//   DOUBLE_VIRTUAL=1            a virtual GPU, without counters
#pragma once

#include <cupti.h>

#include <atomic>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string>
#include <vector>

struct CUfunc_st {
  std::string name;
  std::vector<std::pair<size_t, size_t>> parameters;  // the offset and size of each
  CUcontext context = nullptr;
};

inline int attribute_of(CUfunction kernel, CUfunction_attribute attribute) {
  bool is_hungry = kernel->name == "hungry";
  if (attribute == CU_FUNC_ATTRIBUTE_NUM_REGS) return is_hungry ? 128 : 16;
  if (attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK) return is_hungry ? 512 : 1024;
  if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) return 49152;
  return attribute == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES && kernel->name.find("reverse") != std::string::npos ? 256 : 0;
}

// A kernel, a copy or a memset.
struct Work {
  CUpti_ActivityKind kind;
  uint64_t duration = 2000;
  uint64_t bytes = 0;
  CUpti_ActivityMemcpyKind direction = CUPTI_ACTIVITY_MEMCPY_KIND_UNKNOWN;
  CUpti_ActivityMemoryKind source = CUPTI_ACTIVITY_MEMORY_KIND_UNKNOWN, target = source;
  CUfunction function = nullptr;
  unsigned grid[3] = {}, block[3] = {}, shared = 0;
  unsigned graph = 0;
  const void* parameters = nullptr;  // those that a graph's node of this kind has
};

struct CUstream_st {
  unsigned id, flags = 0;
  uint64_t busy_until = 0;
  CUgraph capture = nullptr;
  std::vector<CUgraphNode> last_nodes{};  // what the next captured node depends on
  bool destroyed = false;
};

constexpr uint64_t kNever = UINT64_MAX;

struct CUctx_st {
  unsigned id, device;
  CUstream_st default_stream;
  std::atomic<uint64_t> busy_until{0}, faults_at{kNever};
  std::atomic<bool> destroyed{false};
};

inline long option(const char* name, long otherwise) { return getenv(name) ? atol(getenv(name)) : otherwise; }

// The device: gpu.cpp.
extern thread_local CUcontext current;
uint64_t clock_now();
CUresult context_status(CUcontext context);
uint64_t spend_call_time();
CUstream stream_of(CUcontext context, CUstream handle);
CUresult submit(const Work& work, CUstream stream);
CUresult wait_for(CUcontext context, uint64_t time);

// Streams, launches and graphs: streams.cpp, launches.cpp, memory.cpp and graphs.cpp.
extern std::atomic<unsigned> last_stream;
Work work_of(const CUDA_KERNEL_NODE_PARAMS& kernel);
Work work_of(const CUDA_MEMCPY3D& copy);
Work work_of(const CUDA_MEMSET_NODE_PARAMS& fill);
CUgraphNode add_node(CUgraph graph, const Work& work, std::vector<CUgraphNode> dependencies);
void join_capture(CUstream stream, CUgraph graph, const std::vector<CUgraphNode>& nodes);

// CUPTI: callbacks.cpp, buffers.cpp, fields.cpp and profiler.cpp.
extern std::atomic<bool> shut_down;
extern thread_local uint32_t correlation;
void notify_resource(CUpti_CallbackIdResource id, CUcontext context, void* descriptor = nullptr);
void strand_graph_records();
void add_record(const Work& work, CUcontext context, unsigned stream, uint64_t start, uint64_t end);
void choose_fields(CUpti_ActivityKind kind, const CUpti_ActivityFieldSelection& selection);
void keep_chosen_fields(CUpti_Activity& record);
CUpti_BufferCallbackCompleteInfo describe_layouts();
bool replay(const Work& work, CUcontext context, unsigned stream);

// Sends the entry callback when made, and the return callback from `returning`.
class Traced {
 public:
  Traced(CUpti_CallbackDomain domain, CUpti_CallbackId id, const char* name, const void* parameters, CUfunction kernel);
  CUresult returning(CUresult result);

 private:
  CUpti_CallbackDomain domain_;
  CUpti_CallbackId id_;
  CUpti_CallbackData data_{};
  uint64_t scratch_ = 0;
};
