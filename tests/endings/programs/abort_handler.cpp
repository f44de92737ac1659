// Queues 200 launches and handles SIGABRT, from before CUDA starts or only after:
// abort_handler PTX early|late abort|survive
#include <cuda.h>
#include <signal.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>

extern "C" CUresult cuCtxCreate_v2(CUcontext*, unsigned, CUdevice);

namespace {

void say_handled(int) { [[maybe_unused]] auto written = write(STDOUT_FILENO, "handled\n", 8); }

void queue_launches(const char* path) {
  std::string ptx = (std::stringstream() << std::ifstream(path).rdbuf()).str();
  CUcontext context;
  CUmodule module;
  CUfunction spin;
  long long nanoseconds = 1250000;
  void* arguments[] = {&nanoseconds};
  if (cuInit(0) || cuCtxCreate_v2(&context, 0, 0) || cuModuleLoadData(&module, ptx.c_str()) ||
      cuModuleGetFunction(&spin, module, "spin"))
    exit(1);
  for (int i = 0; i < 200; ++i) cuLaunchKernel(spin, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr);
}

bool sees_its_own_handler() {
  struct sigaction current;
  sigaction(SIGABRT, nullptr, &current);
  return current.sa_handler == say_handled && !(current.sa_flags & SA_SIGINFO);
}

}  // namespace

int main(int, char** arguments) {
  std::string when = arguments[2], ending = arguments[3];
  if (when == "early") signal(SIGABRT, say_handled);
  queue_launches(arguments[1]);
  sighandler_t previous = signal(SIGABRT, say_handled);
  if (previous != (when == "early" ? say_handled : SIG_DFL) || !sees_its_own_handler()) return 2;
  if (ending == "abort") abort();
  raise(SIGABRT);
  return 5;
}
