// The functions of CUPTI and the driver that the collector calls. Both are opened at run time.
#pragma once

#include <cupti.h>

#include <string>

namespace collector::cuda {

#define CUPTI_FUNCTIONS(F)                   \
  F(cuptiActivityDisable)                    \
  F(cuptiActivityEnable)                     \
  F(cuptiActivityFlushAll)                   \
  F(cuptiActivityFlushPeriod)                \
  F(cuptiActivityGetNextRecord)              \
  F(cuptiActivityGetNumDroppedRecords)       \
  F(cuptiActivityRegisterCallbacks)          \
  F(cuptiActivityRegisterTimestampCallback)  \
  F(cuptiActivitySetAttribute)               \
  F(cuptiEnableCallback)                     \
  F(cuptiEnableDomain)                       \
  F(cuptiGetResultString)                    \
  F(cuptiGetStreamIdEx)                      \
  F(cuptiGetVersion)                         \
  F(cuptiSubscribe)                          \
  F(cuptiUnsubscribe)

// These may be null. An older CUPTI lacks the _v2 functions, which are for records of chosen fields.
#define OPTIONAL_CUPTI_FUNCTIONS(F)             \
  F(cuptiActivityConfigureUnifiedMemoryCounter) \
  F(cuptiGetContextId)                    \
  F(cuptiActivityDisable_v2)              \
  F(cuptiActivityEnable_v2)               \
  F(cuptiActivityGetNextRecord_v2)        \
  F(cuptiActivityGetNumDroppedRecords_v2) \
  F(cuptiActivityRegisterCallbacks_v2)    \
  F(cuptiActivitySetAttribute_v2)

#define DRIVER_FUNCTIONS(F)        \
  F(cuCtxGetDevice)                \
  F(cuCtxSetCurrent)               \
  F(cuDeviceGetCount)              \
  F(cuDriverGetVersion)            \
  F(cuFuncGetAttribute)            \
  F(cuGraphChildGraphNodeGetGraph) \
  F(cuGraphGetNodes)               \
  F(cuGraphNodeGetType)            \
  F(cuStreamQuery)

// These may be null. Some came with CUDA 12.4, and the rest only describe what the program did.
#define NEWER_DRIVER_FUNCTIONS(F) F(cuFuncGetParamInfo) F(cuKernelGetAttribute) F(cuKernelGetParamInfo) \
  F(cuCtxFromGreenCtx) F(cuGreenCtxGetDevResource) F(cuDeviceGetAttribute) F(cuDeviceGetMemPool) F(cuFuncGetName) \
  F(cuMemGetInfo_v2) F(cuMemPoolGetAttribute) F(cuModuleEnumerateFunctions) F(cuModuleGetFunctionCount) \
  F(cuModuleLoadDataEx) F(cuModuleUnload) F(cuDeviceGet) F(cuDeviceGetName) F(cuDeviceTotalMem_v2) \
  F(cuPointerGetAttribute) F(cuStreamGetFlags) F(cuStreamIsCapturing) F(cuKernelGetName) F(cuGraphGetEdges_v2) \
  F(cuGraphKernelNodeGetParams_v2) F(cuGraphMemcpyNodeGetParams) F(cuGraphMemsetNodeGetParams) \
  F(cuMemAllocManaged) F(cuThreadExchangeStreamCaptureMode)

#define DECLARE(name) decltype(&::name) name;
struct Cupti {
  CUPTI_FUNCTIONS(DECLARE)
  OPTIONAL_CUPTI_FUNCTIONS(DECLARE)
};
struct Driver {
  DRIVER_FUNCTIONS(DECLARE)
  NEWER_DRIVER_FUNCTIONS(DECLARE)
};
#undef DECLARE

extern Cupti cupti;
extern Driver driver;

// Each returns what went wrong, or nothing.
std::string open_driver();
std::string open_cupti(int driver_version);

}  // namespace collector::cuda
