// Enough of the runtime API to nest driver calls in runtime calls, in the current context.
#include "api.h"

#define RUNTIME(name, version, kernel, signature, arguments, ...)                                  \
  extern "C" cudaError_t name signature {                                                          \
    return cudaError_t([&] {                                                                       \
      TRACED(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_##name##_##version, name, kernel, \
             (name##_##version##_params{LIST arguments}), __VA_ARGS__);                            \
    }());                                                                                          \
  }

RUNTIME(cudaMalloc, v3020, nullptr, (void** out, size_t bytes), (out, bytes),
        return cuMemAlloc((CUdeviceptr*)out, bytes))
RUNTIME(cudaMemcpy, v3020, nullptr, (void* to, const void* from, size_t bytes, cudaMemcpyKind kind),
        (to, from, bytes, kind), if (!bytes) return CUDA_SUCCESS;
        return kind == cudaMemcpyHostToDevice ? cuMemcpyHtoD((CUdeviceptr)to, from, bytes)
                                              : cuMemcpyDtoH(to, (CUdeviceptr)from, bytes))
RUNTIME(cudaLaunchKernel, v7000, (CUfunction)f,
        (const void* f, dim3 grid, dim3 block, void** arguments, size_t shared, cudaStream_t stream),
        (f, grid, block, arguments, shared, stream), if (!f) return CUresult(cudaErrorInvalidDeviceFunction);
        return cuLaunchKernel((CUfunction)f, grid.x, grid.y, grid.z, block.x, block.y, block.z, shared, stream,
                              arguments, nullptr))
