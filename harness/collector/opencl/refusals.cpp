#include "opencl/refusals.h"

#include <algorithm>
#include <vector>

#include "opencl/call.h"
#include "side_records.h"

namespace collector::opencl {
namespace {

constexpr size_t kLongestParameters = 8192;

bool is_among(const CallRecord& call, std::initializer_list<cl_int> statuses) {
  return std::count(statuses.begin(), statuses.end(), call.status);
}

void record_sizes(const CallRecord& call, const std::string& name, const size_t* sizes, cl_uint dimensions) {
  for (cl_uint axis = 0; sizes && axis < std::min(dimensions, 3u); ++axis) record_detail(call, name + "_" + "xyz"[axis], sizes[axis]);
}

// Such as `global float* data,int count`. A driver need not know, unless the build had -cl-kernel-arg-info.
std::string parameters_from_driver(cl_kernel kernel, cl_uint count) {
  std::string all;
  for (cl_uint index = 0; next->clGetKernelArgInfo && index < count; ++index) {
    std::string type = text_info(next->clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME);
    if (type.empty()) return {};
    auto space = info<cl_uint>(next->clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    all += index ? "," : "";
    all += space == CL_KERNEL_ARG_ADDRESS_GLOBAL     ? "global "
           : space == CL_KERNEL_ARG_ADDRESS_LOCAL    ? "local "
           : space == CL_KERNEL_ARG_ADDRESS_CONSTANT ? "constant "
                                                     : "";
    all += type + " " + text_info(next->clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_NAME);
  }
  return all;
}

// What stands between the brackets of `void NAME(...)`. Empty unless the source has exactly one of those.
std::string parameters_from_source(cl_kernel kernel) {
  constexpr char kSpaces[] = " \t\r\n";
  auto program = info<cl_program>(next->clGetKernelInfo, kernel, CL_KERNEL_PROGRAM);
  std::string name = text_info(next->clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME), found;
  std::string source = program && !name.empty() ? text_info(next->clGetProgramInfo, program, CL_PROGRAM_SOURCE) : "";
  for (size_t at = 0; (at = source.find("void", at)) != source.npos;) {
    at = source.find_first_not_of(kSpaces, at + 4);
    if (at == source.npos || source.compare(at, name.size(), name) != 0) continue;
    size_t open = source.find_first_not_of(kSpaces, at + name.size()), end = open;
    if (open == source.npos || source[open] != '(') continue;
    if (!found.empty()) return {};
    for (int depth = 1; depth && ++end < source.size();) depth += (source[end] == '(') - (source[end] == ')');
    found = source.substr(open + 1, std::min(end - open - 1, kLongestParameters));
  }
  return found;
}

void record_parameters(const CallRecord& call, cl_kernel kernel) {
  auto count = info<cl_uint>(next->clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS);
  record_detail(call, "argument_count", count);
  std::string parameters = parameters_from_driver(kernel, count);
  record_detail(call, "parameters", 0, parameters.empty() ? parameters_from_source(kernel) : parameters);
}

}  // namespace

void explain_refusal(const CallRecord& call, cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t*,
                     const size_t* global, const size_t* local, cl_uint, const cl_event*, cl_event*) {
  if (call.status == CL_INVALID_KERNEL_ARGS) return record_parameters(call, kernel);
  if (!is_among(call, {CL_INVALID_WORK_GROUP_SIZE, CL_INVALID_WORK_ITEM_SIZE, CL_INVALID_GLOBAL_WORK_SIZE, CL_OUT_OF_RESOURCES})) return;
  record_detail(call, "argument_count", info<cl_uint>(next->clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS));
  auto device = info<cl_device_id>(next->clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
  if (!device) return;
  size_t most[16] = {}, required[3] = {};
  next->clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof most, most, nullptr);
  next->clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required, required, nullptr);
  record_sizes(call, "global", global, dimensions);
  record_sizes(call, "block", local, dimensions);
  record_sizes(call, "most_block", most, 3);
  record_sizes(call, "required_block", *required ? required : nullptr, dimensions);
  record_detail(call, "device_threads", info<size_t>(next->clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_GROUP_SIZE));
  record_detail(call, "kernel_threads", info<size_t>(next->clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_WORK_GROUP_SIZE));
  record_detail(call, "shared", info<cl_ulong>(next->clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_LOCAL_MEM_SIZE));
  record_detail(call, "device_shared", info<cl_ulong>(next->clGetDeviceInfo, device, CL_DEVICE_LOCAL_MEM_SIZE));
}

void explain_refusal(const CallRecord& call, cl_command_queue, cl_kernel kernel, cl_uint, const cl_event*, cl_event*) {
  if (call.status == CL_INVALID_KERNEL_ARGS) record_parameters(call, kernel);
}

void explain_refusal(const CallRecord& call, cl_context context, cl_mem_flags, size_t, void*, cl_int*) {
  if (!is_among(call, {CL_INVALID_BUFFER_SIZE, CL_MEM_OBJECT_ALLOCATION_FAILURE})) return;
  std::vector<cl_device_id> devices(info<cl_uint>(next->clGetContextInfo, context, CL_CONTEXT_NUM_DEVICES));
  next->clGetContextInfo(context, CL_CONTEXT_DEVICES, devices.size() * sizeof devices[0], devices.data(), nullptr);
  record_detail(call, "largest_bytes", info<cl_ulong>(next->clGetDeviceInfo, devices.at(0), CL_DEVICE_MAX_MEM_ALLOC_SIZE));
  record_detail(call, "total_bytes", info<cl_ulong>(next->clGetDeviceInfo, devices.at(0), CL_DEVICE_GLOBAL_MEM_SIZE));
}

void explain_refusal(const CallRecord& call, cl_program program, const char* name, cl_int*) {
  if (call.status != CL_INVALID_KERNEL_NAME || !name) return;
  record_detail(call, "wanted_kernel", 0, name);
  record_detail(call, "kernels", 0, text_info(next->clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES));
}

void explain_refusal(const CallRecord& call, cl_kernel kernel, cl_uint, size_t, const void*) {
  if (!is_among(call, {CL_INVALID_ARG_INDEX, CL_INVALID_ARG_SIZE, CL_INVALID_ARG_VALUE, CL_INVALID_MEM_OBJECT})) return;
  record_detail(call, "kernel", 0, text_info(next->clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME));
  record_parameters(call, kernel);
}

}  // namespace collector::opencl
