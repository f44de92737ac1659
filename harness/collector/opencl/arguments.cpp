// OpenCL sets a kernel's arguments ahead of the launch, and has no way to read them back.
#include "opencl/arguments.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "argument_text.h"
#include "opencl/call.h"
#include "settings.h"

namespace collector::opencl {
namespace {

struct Argument {
  std::string bytes, note = "unset";
};

struct Kernels {
  std::mutex mutex;
  std::map<cl_kernel, std::map<cl_uint, Argument>> arguments;
};

template <typename Change>
void change_kernels(Change change) {
  std::lock_guard lock(immortal<Kernels>().mutex);
  quietly([&] { change(immortal<Kernels>().arguments); });
}

// A null value is a null buffer, or else asks for local memory. Only the kernel knows which.
Argument argument(size_t size, const void* value) {
  if (value) return {std::string(static_cast<const char*>(value), size), ""};
  return {"", "local:" + std::to_string(size)};
}

// The call's `address` says what it set: the index, above the 48 bits of the kernel's handle. That is how the account
// of a refused launch finds the arguments that were left out.
template <typename Function, typename... Value>
cl_int set(const char* name, Function function, cl_kernel kernel, cl_uint index, Value... value) {
  Call call(name, Op::other);
  if (call.passes(function, kernel, index, value...) == CL_SUCCESS) call->address = uint64_t(index) << 48 | uintptr_t(kernel);
  return call->status;
}

cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  cl_int status = set("clSetKernelArg", next->clSetKernelArg, kernel, index, size, value);
  if (!settings().capture_arguments) return status;
  if (status == CL_SUCCESS) change_kernels([&](auto& all) { all[kernel][index] = argument(size, value); });
  if (status == CL_INVALID_ARG_SIZE)
    quietly([&] {
      record_wrong_size(std::to_string(size) + " bytes as argument " + std::to_string(index) + " of " +
                        text_info(next->clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME) + ", which is not its size");
    });
  return status;
}

cl_int set_shared(cl_kernel kernel, cl_uint index, const void* address) {
  cl_int status = set("clSetKernelArgSVMPointer", next->clSetKernelArgSVMPointer, kernel, index, address);
  if (!settings().capture_arguments) return status;
  if (status == CL_SUCCESS) change_kernels([&](auto& all) { all[kernel][index] = argument(sizeof address, &address); });
  return status;
}

cl_kernel clone(cl_kernel original, cl_int* status) {
  cl_kernel copy = Call("clCloneKernel", Op::other).passes(next->clCloneKernel, original, status);
  if (copy) change_kernels([&](auto& all) { all[copy] = all[original]; });
  return copy;
}

}  // namespace

// A new kernel at an old address starts with the old one's entries, but sets them all before it can launch.
uint32_t record_arguments(cl_kernel kernel, cl_uint dimensions, const size_t* offset) {
  if (!settings().capture_arguments) return 0;
  Arguments arguments;
  auto count = info<cl_uint>(next->clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS);
  change_kernels([&](auto& all) {
    for (cl_uint index = 0; index < count; ++index) {
      const Argument& each = all[kernel][index];
      arguments.add(each.bytes.data(), each.bytes.size(), each.note);
    }
  });
  if (offset && std::any_of(offset, offset + dimensions, [](size_t each) { return each != 0; })) {
    std::string note = "offset";
    for (cl_uint axis = 0; axis < dimensions; ++axis) note += ":" + std::to_string(offset[axis]);
    arguments.add(nullptr, 0, note);
  }
  return arguments.record();
}

void intercept_arguments(Functions& layer) {
  layer.clSetKernelArg = set_argument;
  layer.clSetKernelArgSVMPointer = set_shared;
  if (settings().capture_arguments) layer.clCloneKernel = clone;
}

}  // namespace collector::opencl
