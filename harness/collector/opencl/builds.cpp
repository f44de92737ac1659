// Program builds: what each was made from, and the log of one that fails, which programs seldom print.
#include <vector>

#include "modules.h"
#include "opencl/call.h"

namespace collector::opencl {
namespace {

constexpr size_t kLongestLog = 8192;

std::vector<cl_device_id> devices_of(cl_program program) {
  std::vector<cl_device_id> devices(info<cl_uint>(next->clGetProgramInfo, program, CL_PROGRAM_NUM_DEVICES));
  next->clGetProgramInfo(program, CL_PROGRAM_DEVICES, devices.size() * sizeof devices[0], devices.data(), nullptr);
  return devices;
}

void record_log(cl_program program) {
  std::string log;
  for (cl_device_id device : devices_of(program))
    if (log.empty() && info<cl_int>(next->clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_STATUS) == CL_BUILD_ERROR)
      log = text_info(next->clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
  record_event(Event::opencl_build_failed, 0, log.substr(0, kLongestLog));
}

void check(cl_program program, cl_int status) {
  bool failed = status == CL_BUILD_PROGRAM_FAILURE || status == CL_COMPILE_PROGRAM_FAILURE ||
                status == CL_LINK_PROGRAM_FAILURE || status == CL_INVALID_BUILD_OPTIONS;
  if (failed && program) quietly([&] { record_log(program); });
}

// A program can be built again with other options, so its source's digest is kept under an address of its own.
const void* source_key(cl_program program) { return reinterpret_cast<const char*>(program) + 1; }

template <typename Digest>
cl_program made_from(cl_program program, Digest source) {
  if (program) quietly([&] { set_module(source_key(program), source()); });
  return program;
}

cl_program with_source(cl_context context, cl_uint count, const char** texts, const size_t* sizes, cl_int* status) {
  Call call("clCreateProgramWithSource", Op::other);
  return made_from(call.passes(next->clCreateProgramWithSource, context, count, texts, sizes, status), [&] {
    std::string text;
    for (cl_uint i = 0; i < count; ++i) text += sizes && sizes[i] ? std::string_view(texts[i], sizes[i]) : texts[i];
    text.erase(text.find_last_not_of('\0') + 1);  // Some bindings count it in the size.
    uint64_t source = digest(text);
    return keep_module_source(source, text), source;
  });
}

cl_program with_binary(cl_context context, cl_uint count, const cl_device_id* devices, const size_t* sizes,
                       const unsigned char** binaries, cl_int* statuses, cl_int* status) {
  Call call("clCreateProgramWithBinary", Op::other);
  return made_from(call.passes(next->clCreateProgramWithBinary, context, count, devices, sizes, binaries, statuses, status),
                   [&] { return digest({reinterpret_cast<const char*>(*binaries), *sizes}); });
}

cl_program with_il(cl_context context, const void* code, size_t size, cl_int* status) {
  Call call("clCreateProgramWithIL", Op::other);
  return made_from(call.passes(next->clCreateProgramWithIL, context, code, size, status),
                   [&] { return digest({static_cast<const char*>(code), size}); });
}

// The program's own callback may have released it by now, so the driver is asked nothing about it.
void built(Call& call, cl_program program, uint64_t source, const char* options, cl_device_id device) {
  if (call->status != CL_SUCCESS) return check(program, call->status);
  quietly([&] {
    uint64_t module = source ? digest(options ? options : "", source) : 0;
    set_module(program, module);
    if (call && module) record_build(*call, module, uintptr_t(device)), record_module_source(Api::opencl, module, source);
  });
}

template <typename Build, typename... Rest>
cl_int build(const char* name, Build function, cl_program program, cl_uint count, const cl_device_id* devices,
             const char* options, Rest... rest) {
  Call call(name, Op::load);
  uint64_t source = 0;
  cl_device_id device = nullptr;
  quietly([&] {
    source = module_of(source_key(program));
    if (source) device = count && devices ? *devices : devices_of(program).at(0);
  });
  call.passes(function, program, count, devices, options, rest...);
  built(call, program, source, options, device);
  return call->status;
}

cl_program link(cl_context context, cl_uint count, const cl_device_id* devices, const char* options, cl_uint part_count,
                const cl_program* parts, void (*notify)(cl_program, void*), void* data, cl_int* status) {
  Call call("clLinkProgram", Op::load);
  cl_program program = call.passes(next->clLinkProgram, context, count, devices, options, part_count, parts, notify, data, status);
  uint64_t source = 0;
  for (cl_uint i = 0; call->status == CL_SUCCESS && i < part_count; ++i) source = digest({}, source + module_of(parts[i]));
  built(call, program, source, options, call->status == CL_SUCCESS && count ? *devices : nullptr);
  return program;
}

}  // namespace

void intercept_builds(Functions& layer) {
  layer.clCreateProgramWithSource = with_source;
  layer.clCreateProgramWithBinary = with_binary;
  layer.clCreateProgramWithIL = with_il;
  layer.clBuildProgram = ANY_ARGUMENTS(clBuildProgram) { return build("clBuildProgram", next->clBuildProgram, arguments...); };
  layer.clCompileProgram = ANY_ARGUMENTS(clCompileProgram) {
    return build("clCompileProgram", next->clCompileProgram, arguments...);
  };
  layer.clLinkProgram = link;
}

}  // namespace collector::opencl
