// Small CUDA programs, each with known counts: cuda_scenarios KERNELS.ptx SCENARIO [NUMBER]
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <cupti.h>
#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

// CUDA 13's headers no longer declare these, and every driver has them.
extern "C" CUresult cuCtxCreate_v2(CUcontext*, unsigned, CUdevice), cuProfilerStart(), cuProfilerStop();
extern "C" int cublasCreate_v2(void**), cublasSscal_v2(void*, int, const float*, CUdeviceptr, int);

namespace {

std::string ptx;
long number;
char host[4096];

#define CHECK(call) \
  if (int status = (call)) fprintf(stderr, "%s returned %d\n", #call, status), exit(3)

// A library's function, by its name.
#define FROM(library, name) reinterpret_cast<decltype(&name)>(dlsym(dlopen(library, RTLD_NOW), #name))

struct Gpu {
  CUcontext context;
  CUmodule module;
  CUfunction spinner;

  explicit Gpu(int device = 0) {
    CHECK(cuInit(0));
    CHECK(cuCtxCreate_v2(&context, 0, device));
    CHECK(cuModuleLoadData(&module, ptx.c_str()));
    spinner = kernel("spin");
  }
  CUfunction kernel(const char* name) const {
    CUfunction function;
    CHECK(cuModuleGetFunction(&function, module, name));
    return function;
  }
  void spin(long count, long long nanoseconds = 200000, CUstream stream = nullptr) const {
    void* arguments[] = {&nanoseconds};
    while (count--) CHECK(cuLaunchKernel(spinner, 1, 1, 1, 1, 1, 1, 0, stream, arguments, nullptr));
  }
  static CUdeviceptr allocate(size_t bytes) {
    CUdeviceptr memory;
    CHECK(cuMemAlloc(&memory, bytes));
    return memory;
  }
  static CUstream new_stream() {
    CUstream stream;
    CHECK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    return stream;
  }
};

void say(const char* line) { puts(line), fflush(stdout); }

void wait_to_be_ended() {
  say("ready");
  for (;;) pause();
}

void everything() {
  Gpu gpu;
  CUdeviceptr a = gpu.allocate(4096), b = gpu.allocate(1024);
  void *pinned, *arguments[] = {&a};
  CHECK(cuMemAllocHost(&pinned, 512));
  CHECK(cuMemsetD8(a, 0, 4096));
  CHECK(cuMemcpyHtoD(a, host, 1000));
  CHECK(cuMemcpyHtoD(a, pinned, 512));
  CHECK(cuMemcpyHtoD(a, host, 0));
  CHECK(cuMemcpyDtoD(b, a, 1024));
  CHECK(cuLaunchKernel(gpu.kernel("_ZN5tiles7reverseIfLi64EEEvPT_"), 3, 2, 1, 64, 1, 1, 128, 0, arguments, nullptr));
  gpu.spin(2, 1000000, gpu.new_stream());
  CHECK(cuCtxSynchronize());
  CHECK(cuMemcpyDtoH(host, b, 256));
  CHECK(cuMemFree(a));
  CUfunction missing;
  cuModuleGetFunction(&missing, gpu.module, "missing");
}

void runtime_api() {
  Gpu gpu;
  void* memory;
  long long nanoseconds = 1000;
  void* arguments[] = {&nanoseconds};
  const char* cudart = "libcudart.so.13";
  CHECK(FROM(cudart, cudaMalloc)(&memory, 4096));
  CHECK(FROM(cudart, cudaMemcpy)(memory, host, 4096, cudaMemcpyHostToDevice));
  CHECK(FROM(cudart, cudaMemcpy)(memory, host, 0, cudaMemcpyHostToDevice));
  for (int i = 0; i < 3; ++i) CHECK(FROM(cudart, cudaLaunchKernel)(gpu.spinner, 1, 1, arguments, 0, nullptr));
  FROM(cudart, cudaLaunchKernel)(nullptr, 1, 1, arguments, 0, nullptr);
}

void library_only() {
  void* handle;
  float factor = 2;
  CHECK(FROM("libcublas.so.13", cublasCreate_v2)(&handle));
  CHECK(FROM("libcublas.so.13", cublasSscal_v2)(handle, 1024, &factor, Gpu::allocate(4096), 1));
}

void graph() {
  Gpu gpu;
  CUstream stream = gpu.new_stream();
  CUdeviceptr memory = gpu.allocate(4096);
  CUgraph captured;
  CUgraphExec executable;
  CHECK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  CHECK(cuMemsetD8Async(memory, 0, 4096, stream));
  gpu.spin(3, 1000, stream);
  CHECK(cuStreamEndCapture(stream, &captured));
  CHECK(cuGraphInstantiate(&executable, captured, 0));
  for (int i = 0; i < 5; ++i) CHECK(cuGraphLaunch(executable, stream));
}

void abandoned_capture() {
  Gpu first;
  CHECK(cuStreamBeginCapture(first.new_stream(), CU_STREAM_CAPTURE_MODE_RELAXED));
  CHECK(cuCtxDestroy(first.context));
  Gpu().spin(1);
}

// The first launch takes two seconds, and the second is not meant to wait for it.
void behind_a_long_kernel() {
  Gpu gpu;
  gpu.spin(1, 2e9, gpu.new_stream());
  gpu.spin(1, 0, gpu.new_stream());
}

void threads() {
  Gpu gpu;
  for (int round = 0; round < 2; ++round) {  // The second round's threads take over the first's writers.
    std::vector<std::thread> workers;
    for (int i = 0; i < 4; ++i)
      workers.emplace_back([&] { cuCtxSetCurrent(gpu.context), gpu.spin(number, 0, gpu.new_stream()); });
    for (auto& worker : workers) worker.join();
  }
}

void each_device() {
  int count;
  CHECK(cuInit(0) || cuDeviceGetCount(&count));
  for (int device = 0; device < count; ++device) Gpu(device).spin(1);
  printf("%d\n", count);
}

void two_contexts() {
  for (int i = 0; i < 2; ++i) {
    Gpu gpu;
    gpu.spin(1, 50000000);
    CHECK(cuCtxDestroy(gpu.context));
  }
}

void nvtx() {
  nvtxRangePushA("before the driver starts");
  Gpu gpu;
  nvtxRangePop();
  nvtxDomainHandle_t domain = nvtxDomainCreateA("library");
  nvtxEventAttributes_t step{};
  step.version = NVTX_VERSION, step.size = sizeof step, step.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
  step.message.registered = nvtxDomainRegisterStringA(domain, "step");
  nvtxRangePushW(L"größe \U0001F600");
  nvtxDomainRangePushEx(domain, &step);
  nvtxRangePop();  // Not the domain's range, though that is the innermost.
  gpu.spin(1, 20000000), cuCtxSynchronize();
  nvtxDomainRangePop(domain);
  std::thread([id = nvtxRangeStartA("\033[2Jacross threads")] { nvtxRangeEnd(id); }).join();
  nvtxMarkA("mark"), nvtxMarkA(nullptr), nvtxDomainMarkEx(nullptr, nullptr), nvtxRangePop();
  nvtxRangePushA("never closed");
}

void refused() {
  Gpu gpu;
  long long nanoseconds = 0;
  void* arguments[] = {&nanoseconds};
  gpu.spin(number);
  for (int i = 0; i < 2; ++i) cuLaunchKernel(gpu.spinner, 1, 1, 1, 5000, 1, 1, 0, nullptr, arguments, nullptr);
}

void nulls() {
  Gpu gpu;
  cuLaunchKernel(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0), cuGraphLaunch(0, 0), cuGraphInstantiate(0, 0, 0);
  cuMemcpyHtoD(0, 0, 0), cuMemcpyDtoH(0, 0, 0), cuMemcpy2D(0), cuMemsetD8(0, 0, 0);
  cuMemAlloc(0, 0), cuMemAllocHost(0, 0), cuArrayCreate(0, 0), cuMemFree(0), cuCtxDestroy(0);
  gpu.spin(1);
}

void wild_argument() {
  Gpu gpu;
  void* arguments[] = {reinterpret_cast<void*>(8)};
  gpu.spin(10);
  cuLaunchKernel(gpu.spinner, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr);
}

// The program ends while another thread is in a launch.
void ends_in_a_launch() {
  Gpu gpu;
  gpu.spin(1, 0);
  std::atomic<bool> started{false};
  std::thread([gpu, &started] { cuCtxSetCurrent(gpu.context), started = true, gpu.spin(1, 0); }).detach();
  while (!started) usleep(1000);
  usleep(number * 1000);
}

// The abort would never have come without the profiler.
void aborts_after_a_signal() {
  Gpu().spin(1, 400e6);
  std::thread([] { usleep(100000), abort(); }).detach();
  raise(SIGINT);
}

void fault() {
  Gpu gpu;
  CUfunction faulty = gpu.kernel("fault");
  gpu.spin(10);
  CHECK(cuLaunchKernel(faulty, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
  if (number && cuCtxSynchronize()) abort();
}

void capture_ranges() {
  Gpu gpu;
  for (int i = 0; i < 2; ++i) gpu.spin(100, 0), cuProfilerStart(), gpu.spin(3), cuProfilerStop();
  gpu.spin(100, 0);
}

void forks() {
  Gpu gpu;
  gpu.spin(100);
  for (int ending = 0; ending < 3; ++ending) {
    pid_t child = fork();
    if (child == 0) ending == 0 ? _exit(7) : ending == 1 ? quick_exit(8) : void(raise(SIGTERM));
    int status;
    waitpid(child, &status, 0);
    printf("%d ", WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status));
  }
  gpu.spin(100);
}

void fork_first() {
  nvtxMarkA("parent");
  if (fork() == 0) return Gpu().spin(3);
  wait(nullptr);
  Gpu().spin(4);
}

void streaming() {
  Gpu gpu;
  gpu.spin(number, 0), say("ready");
  for (;;) gpu.spin(1, 0);
}

void exit_under_threads() {
  static Gpu gpu;
  static std::atomic<int> launching{0};
  for (int i = 0; i < 3; ++i)
    std::thread([] {
      cuCtxSetCurrent(gpu.context);
      CUstream stream = gpu.new_stream();
      gpu.spin(1, 0, stream), ++launching, gpu.spin(-1, 0, stream);
    }).detach();
  while (launching < 3) usleep(1000);
  gpu.spin(1, 50000000), cuStreamSynchronize(nullptr);
}

const char* cupti = getenv(getenv("INTEROP_PROF_CUPTI") ? "INTEROP_PROF_CUPTI" : "INTEROP_PROF_CUPTI_13");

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

void detaches() {
  Gpu gpu;
  gpu.spin(1), cuCtxSynchronize();
  CHECK(FROM(cupti, cuptiActivityFlushAll)(0) || FROM(cupti, cuptiFinalize)());
  gpu.spin(3), cuCtxSynchronize();
}

void one_shot_handler() {
  struct sigaction action {};
  action.sa_handler = [](int signal) { raise(signal); };
  action.sa_flags = SA_RESETHAND;
  sigaction(SIGTERM, &action, nullptr);
  Gpu().spin(500);
  raise(SIGTERM);
}

void subscribes() {
  CUpti_SubscriberHandle subscriber;
  CHECK(FROM(cupti, cuptiSubscribe)(&subscriber, [](void*, auto, auto, const void*) {}, nullptr));
  Gpu().spin(3);
}

// A tracer that asks for records without subscribing.
void traces_itself() {
  Gpu gpu;
  gpu.spin(1, 100000000);
  auto lend = [](uint8_t** bytes, size_t* size, size_t* most) { *bytes = new uint8_t[*size = 1 << 20], *most = 0; };
  auto take = [](CUcontext, uint32_t, uint8_t* bytes, size_t, size_t used) {
    for (CUpti_Activity* record = nullptr; !FROM(cupti, cuptiActivityGetNextRecord)(bytes, used, &record);)
      if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) say(reinterpret_cast<CUpti_ActivityKernel9*>(record)->name);
  };
  if (FROM(cupti, cuptiActivityRegisterCallbacks)(lend, take) ||
      FROM(cupti, cuptiActivityEnable)(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL))
    say("refused");
  gpu.spin(3), cuCtxSynchronize();
  CHECK(FROM(cupti, cuptiActivityFlushAll)(0));
}

// A tracer that has a buffer out before the collector starts.
void traced_first() {
  auto lend = [](uint8_t** bytes, size_t* size, size_t* most) { *bytes = new uint8_t[*size = 1 << 20], *most = 0; };
  CHECK(FROM(cupti, cuptiActivityRegisterCallbacks)(lend, [](auto...) {}));
  CHECK(FROM(cupti, cuptiActivityEnable)(CUPTI_ACTIVITY_KIND_DEVICE));
  Gpu gpu;
  CHECK(FROM(cupti, cuptiActivityFlushAll)(0));
  gpu.spin(3);
}

const std::map<std::string, void (*)()> kScenarios = {
    {"everything", everything},
    {"runtime-api", runtime_api},
    {"library-only", library_only},
    {"graph", graph},
    {"abandoned-capture", abandoned_capture},
    {"behind-a-long-kernel", behind_a_long_kernel},
    {"threads", threads},
    {"each-device", each_device},
    {"two-contexts", two_contexts},
    {"nvtx", nvtx},
    {"refused", refused},
    {"nulls", nulls},
    {"wild-argument", wild_argument},
    {"ends-in-a-launch", ends_in_a_launch},
    {"aborts-after-a-signal", aborts_after_a_signal},
    {"fault", fault},
    {"capture-ranges", capture_ranges},
    {"forks", forks},
    {"fork-first", fork_first},
    {"streaming", streaming},
    {"exit-under-threads", exit_under_threads},
    {"subscribes", subscribes},
    {"traces-itself", traces_itself},
    {"traced-first", traced_first},
    {"detaches", detaches},
    {"arguments", arguments},
    {"unknown-memory", unknown_memory},
    {"graph-among-launches", graph_among_launches},
    {"one-shot-handler", one_shot_handler},
    {"raises", [] { Gpu().spin(3), raise(SIGTERM); }},
    {"queued", [] { Gpu().spin(number); }},
    {"many", [] { Gpu().spin(number, 0); }},
    {"now-and-then", [] { Gpu gpu; for (long i = 0; i < number; ++i) gpu.spin(1, 0), usleep(i * 7 % 13 * 1000); }},
    {"queued-then-wait", [] { Gpu().spin(number), wait_to_be_ended(); }},
    {"idle", [] { Gpu().spin(number), cuCtxSynchronize(), usleep(250000), wait_to_be_ended(); }},
    {"in-steps", [] { Gpu gpu; gpu.spin(1), say("ready"), getchar(), gpu.spin(number, 0), say("done"); }},
    // Long enough for any test, and short enough to free a GPU whose process was left behind.
    {"endless", [] { Gpu gpu; gpu.spin(5), gpu.spin(1, 60e9), say("ready"); if (number) cuCtxSynchronize(); }},
    {"falls-back", [] { say(cuInit(0) ? "CPU" : "GPU"); }},
};

}  // namespace

int main(int count, char** arguments) {
  ptx = (std::stringstream() << std::ifstream(arguments[1]).rdbuf()).str();
  number = count > 3 ? atol(arguments[3]) : 0;
  kScenarios.at(arguments[2])();
}
