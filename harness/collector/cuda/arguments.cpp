// The driver knows each argument's offset and size, and nothing of what is within one.
#include "cuda/arguments.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include "argument_text.h"
#include "cuda/launches.h"
#include "cuda/libraries.h"

namespace collector::cuda {
namespace {

struct Parameter {
  size_t offset, size;
};

// A launch takes a CUfunction or a CUkernel. Asking past the last parameter is an invalid value.
bool read_layout(CUfunction function, std::vector<Parameter>& layout) {
  Parameter each;
  bool is_kernel = driver.cuFuncGetParamInfo(function, 0, &each.offset, &each.size) == CUDA_ERROR_INVALID_HANDLE;
  for (;; layout.push_back(each)) {
    CUresult status = is_kernel ? driver.cuKernelGetParamInfo(CUkernel(function), layout.size(), &each.offset, &each.size)
                                : driver.cuFuncGetParamInfo(function, layout.size(), &each.offset, &each.size);
    if (status != CUDA_SUCCESS) return status == CUDA_ERROR_INVALID_VALUE;
  }
}

std::string_view packed_buffer(void** extra) {
  const char* bytes = nullptr;
  const size_t* size = nullptr;
  for (; extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER || extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE; extra += 2) {
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) bytes = static_cast<const char*>(extra[1]);
    else size = static_cast<const size_t*>(extra[1]);
  }
  return bytes && size ? std::string_view(bytes, *size) : std::string_view();
}

// Padding up to a multiple of 8 is usual at the end, so only more than that is too long.
bool is_too_long(size_t given, size_t needed) { return given >= needed + 8; }

size_t size_of(const std::vector<Parameter>& layout) { return layout.empty() ? 0 : layout.back().offset + layout.back().size; }

void check_size(const char* kernel, size_t given, const std::vector<Parameter>& layout) {
  size_t needed = size_of(layout);
  if (given >= needed && !is_too_long(given, needed)) return;
  auto cut = std::find_if(layout.begin(), layout.end(), [&](Parameter each) { return each.offset + each.size > given; });
  std::string what = std::to_string(given) + " bytes of arguments to " + (kernel ? kernel : "a kernel") +
                     ", which takes " + std::to_string(needed);
  record_wrong_size(cut == layout.end() ? what : what + ", so argument " + std::to_string(cut - layout.begin()) + " is short");
}

uint32_t record_packed(std::string_view buffer, const std::vector<Parameter>& layout) {
  Arguments arguments;
  for (Parameter each : layout) {
    std::string_view bytes = buffer.substr(std::min(each.offset, buffer.size()), each.size);
    size_t missing = each.size - bytes.size();
    arguments.add(bytes.data(), bytes.size(), missing ? "missing:" + std::to_string(missing) : "");
  }
  if (is_too_long(buffer.size(), size_of(layout)))
    arguments.add(nullptr, 0, "extra:" + std::to_string(buffer.size() - size_of(layout)));
  return arguments.record();
}

}  // namespace

uint32_t record_arguments(CUfunction function, void** pointers, void** extra, const char* name, bool accepted) {
  std::vector<Parameter> layout;
  if (!function || !driver.cuFuncGetParamInfo || !read_layout(function, layout)) return 0;
  if (extra && !pointers) {
    std::string_view buffer = packed_buffer(extra);
    check_size(name, buffer.size(), layout);
    return accepted ? record_packed(buffer, layout) : 0;
  }
  if (!accepted || (!pointers && !layout.empty())) return 0;
  Arguments arguments;
  for (size_t i = 0; i < layout.size(); ++i) arguments.add(pointers[i], layout[i].size);
  return arguments.record();
}

uint32_t record_arguments(const CUpti_CallbackData& data, bool accepted) {
  Launch launch = read_launch(data);
  return launch.is_old_style ? 0 : record_arguments(launch.function, launch.pointers, launch.extra, data.symbolName, accepted);
}

}  // namespace collector::cuda
