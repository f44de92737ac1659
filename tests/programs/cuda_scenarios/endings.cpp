// Programs that end in each way: under load, by a signal, after a fault or in a forked child.
#include <nvtx3/nvToolsExt.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "scenarios.h"

namespace {

void wait_to_be_ended() {
  say("ready");
  for (;;) pause();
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

void one_shot_handler() {
  struct sigaction action {};
  action.sa_handler = [](int signal) { raise(signal); };
  action.sa_flags = SA_RESETHAND;
  sigaction(SIGTERM, &action, nullptr);
  Gpu().spin(500);
  raise(SIGTERM);
}

}  // namespace

const Scenarios kEndings = {
    {"wild-argument", wild_argument},
    {"ends-in-a-launch", ends_in_a_launch},
    {"aborts-after-a-signal", aborts_after_a_signal},
    {"fault", fault},
    {"forks", forks},
    {"fork-first", fork_first},
    {"streaming", streaming},
    {"exit-under-threads", exit_under_threads},
    {"one-shot-handler", one_shot_handler},
    {"raises", [] { Gpu().spin(3), raise(SIGTERM); }},
    {"queued-then-wait", [] { Gpu().spin(number), wait_to_be_ended(); }},
    {"idle", [] { Gpu().spin(number), cuCtxSynchronize(), usleep(250000), wait_to_be_ended(); }},
    // Long enough for any test, and short enough to free a GPU whose process was left behind.
    {"endless", [] { Gpu gpu; gpu.spin(5), gpu.spin(1, 60e9), say("ready"); if (number) cuCtxSynchronize(); }},
};
