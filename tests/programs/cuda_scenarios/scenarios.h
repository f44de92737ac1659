// What the scenarios share.
#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

// CUDA 13's headers no longer declare these, and every driver has them.
extern "C" CUresult cuCtxCreate_v2(CUcontext*, unsigned, CUdevice), cuProfilerStart(), cuProfilerStop();

using Scenarios = std::map<std::string, void (*)()>;
extern const Scenarios kWork, kEndings, kArguments, kProfilers;

inline std::string ptx;
inline long number;
inline char host[4096];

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

inline void say(const char* line) { puts(line), fflush(stdout); }
