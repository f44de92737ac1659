// MPI ranks that take turns on a GPU, the highest first, for two rounds: ranks KERNELS.ptx
// In each of its turns, rank R makes R + 2 launches of `spin`.
#include <cuda.h>
#include <mpi.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <sstream>
#include <string>

// CUDA 13's headers no longer declare this, and every driver has it.
extern "C" CUresult cuCtxCreate_v2(CUcontext*, unsigned, CUdevice);

#define CHECK(call) \
  if (int status = (call)) fprintf(stderr, "%s returned %d\n", #call, status), MPI_Abort(MPI_COMM_WORLD, 3)

int main(int count, char** arguments) {
  int rank, size;
  MPI_Init(&count, &arguments);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  std::string ptx = (std::stringstream() << std::ifstream(arguments[1]).rdbuf()).str();
  CUcontext context;
  CUmodule module;
  CUfunction spin;
  long long nanoseconds = 1000000;
  void* parameters[] = {&nanoseconds};

  for (int turn = 2 * size - 1; turn >= 0; --turn) {
    if (turn % size == rank) {
      // Each rank starts CUDA in its first turn, so that the ranks' clocks start far apart.
      if (turn >= size) {
        CHECK(cuInit(0));
        CHECK(cuCtxCreate_v2(&context, 0, 0));
        CHECK(cuModuleLoadData(&module, ptx.c_str()));
        CHECK(cuModuleGetFunction(&spin, module, "spin"));
      }
      for (int i = 0; i < rank + 2; ++i) CHECK(cuLaunchKernel(spin, 1, 1, 1, 1, 1, 1, 0, nullptr, parameters, nullptr));
      CHECK(cuCtxSynchronize());
    }
    MPI_Barrier(MPI_COMM_WORLD);
  }
  printf("rank %d is process %d\n", rank, getpid());
  MPI_Finalize();
}
