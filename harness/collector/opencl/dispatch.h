// A dispatch table, as the cl_khr_icd extension lays it out, and our own functions for its slots.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl.h>

#include <utility>

namespace collector::opencl {

constexpr cl_uint kSlots = 149;

// Each slot that we use: all but the graphics interoperation and some extensions.
#define OPENCL_FUNCTIONS(F) \
  F(0, clGetPlatformIDs) F(1, clGetPlatformInfo) F(2, clGetDeviceIDs) F(3, clGetDeviceInfo)                 \
  F(4, clCreateContext) F(5, clCreateContextFromType) F(6, clRetainContext) F(7, clReleaseContext)          \
  F(8, clGetContextInfo) F(9, clCreateCommandQueue) F(10, clRetainCommandQueue)                             \
  F(11, clReleaseCommandQueue) F(12, clGetCommandQueueInfo) F(13, clSetCommandQueueProperty)                \
  F(14, clCreateBuffer) F(15, clCreateImage2D)                                                              \
  F(16, clCreateImage3D) F(17, clRetainMemObject) F(18, clReleaseMemObject)                                 \
  F(19, clGetSupportedImageFormats) F(20, clGetMemObjectInfo) F(21, clGetImageInfo) F(22, clCreateSampler)  \
  F(23, clRetainSampler) F(24, clReleaseSampler) F(25, clGetSamplerInfo) F(26, clCreateProgramWithSource)   \
  F(27, clCreateProgramWithBinary) F(28, clRetainProgram) F(29, clReleaseProgram) F(30, clBuildProgram)     \
  F(32, clGetProgramInfo) F(33, clGetProgramBuildInfo) F(34, clCreateKernel)                                \
  F(35, clCreateKernelsInProgram) F(36, clRetainKernel) F(37, clReleaseKernel) F(38, clSetKernelArg)        \
  F(39, clGetKernelInfo) F(40, clGetKernelWorkGroupInfo) F(41, clWaitForEvents) F(42, clGetEventInfo)       \
  F(43, clRetainEvent) F(44, clReleaseEvent) F(45, clGetEventProfilingInfo) F(46, clFlush) F(47, clFinish)  \
  F(48, clEnqueueReadBuffer) F(49, clEnqueueWriteBuffer) F(50, clEnqueueCopyBuffer)                         \
  F(51, clEnqueueReadImage) F(52, clEnqueueWriteImage) F(53, clEnqueueCopyImage)                            \
  F(54, clEnqueueCopyImageToBuffer) F(55, clEnqueueCopyBufferToImage) F(56, clEnqueueMapBuffer)             \
  F(57, clEnqueueMapImage) F(58, clEnqueueUnmapMemObject) F(59, clEnqueueNDRangeKernel)                     \
  F(60, clEnqueueTask) F(61, clEnqueueNativeKernel) F(62, clEnqueueMarker) F(63, clEnqueueWaitForEvents)    \
  F(64, clEnqueueBarrier) F(81, clSetEventCallback) F(82, clCreateSubBuffer)                                \
  F(83, clSetMemObjectDestructorCallback) F(84, clCreateUserEvent) F(85, clSetUserEventStatus)              \
  F(86, clEnqueueReadBufferRect) F(87, clEnqueueWriteBufferRect) F(88, clEnqueueCopyBufferRect)             \
  F(93, clCreateSubDevices) F(94, clRetainDevice) F(95, clReleaseDevice) F(96, clCreateImage)               \
  F(97, clCreateProgramWithBuiltInKernels) F(98, clCompileProgram) F(99, clLinkProgram)                     \
  F(100, clUnloadPlatformCompiler) F(101, clGetKernelArgInfo) F(102, clEnqueueFillBuffer)                   \
  F(103, clEnqueueFillImage) F(104, clEnqueueMigrateMemObjects) F(105, clEnqueueMarkerWithWaitList)         \
  F(106, clEnqueueBarrierWithWaitList) F(107, clGetExtensionFunctionAddressForPlatform)                     \
  F(123, clCreateCommandQueueWithProperties) F(124, clCreatePipe) F(125, clGetPipeInfo) F(126, clSVMAlloc)  \
  F(127, clSVMFree) F(128, clEnqueueSVMFree) F(129, clEnqueueSVMMemcpy) F(130, clEnqueueSVMMemFill)         \
  F(131, clEnqueueSVMMap) F(132, clEnqueueSVMUnmap) F(133, clCreateSamplerWithProperties)                   \
  F(134, clSetKernelArgSVMPointer) F(135, clSetKernelExecInfo) F(137, clCloneKernel)                        \
  F(138, clCreateProgramWithIL) F(139, clEnqueueSVMMigrateMem) F(140, clGetDeviceAndHostTimer)              \
  F(141, clGetHostTimer) F(142, clGetKernelSubGroupInfo) F(143, clSetDefaultDeviceCommandQueue)             \
  F(144, clSetProgramReleaseCallback) F(145, clSetProgramSpecializationConstant)                            \
  F(146, clCreateBufferWithProperties) F(147, clCreateImageWithProperties)                                  \
  F(148, clSetContextDestructorCallback)

struct Functions {
#define DECLARE(slot, name) decltype(&::name) name;
  OPENCL_FUNCTIONS(DECLARE)
#undef DECLARE
};

// The functions that record a call, and pass it on to `next`. The first use starts tracing. Null if this
// process does not record.
const Functions* recorders();

// Whose call this thread is in: a driver's own functions, or a loader's.
inline thread_local const Functions* next = nullptr;

class Through {
 public:
  explicit Through(const Functions* functions) : outer_(std::exchange(next, functions)) {}
  Through(const Through&) = delete;
  ~Through() { next = outer_; }

 private:
  const Functions* outer_;
};

// Each replaces some of the plain recorders with its own.
void intercept_arguments(Functions& layer);
void intercept_builds(Functions& layer);
void intercept_extensions(Functions& layer);
void intercept_launches(Functions& layer);
void intercept_memory(Functions& layer);
void intercept_queues(Functions& layer);
void intercept_references(Functions& layer);
void intercept_transfers(Functions& layer);
// Each stands in front of all before it, and so they come last.
void describe_commands(Functions& layer);
void watch_handles(Functions& layer);

// A fixed-size answer of a clGet...Info function, or zero.
template <typename Value, typename Query, typename... Subject>
Value info(Query query, Subject... subject) {
  Value value{};
  query(subject..., sizeof value, &value, nullptr);
  return value;
}

}  // namespace collector::opencl
