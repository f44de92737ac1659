// Modules and launches. A kernel takes 2 µs, except `spin`, which takes what its argument says.
#include <elf.h>

#include <cstring>
#include <fstream>
#include <regex>

#include "api.h"

struct CUmod_st {
  std::string ptx;
};

namespace {

// A cubin ends with its section headers or its program headers. Its kernels' parameters are not read.
CUresult load(CUmodule* out, const char* image) {
  if (strstr(image, ".version 9.9")) return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
  if (strncmp(image, ELFMAG, SELFMAG) != 0) return give(out, new CUmod_st{image});
  auto& elf = *reinterpret_cast<const Elf64_Ehdr*>(image);
  if ((elf.e_flags >> (elf.e_ident[EI_ABIVERSION] >= 8 ? 8 : 0) & 0xff) != 90) return CUDA_ERROR_NO_BINARY_FOR_GPU;
  CUpti_ModuleResourceData module{1, std::max(elf.e_shoff + elf.e_shnum * elf.e_shentsize, elf.e_phoff + elf.e_phnum * elf.e_phentsize), image};
  notify_resource(CUPTI_CBID_RESOURCE_MODULE_LOADED, current, &module);
  return give(out, new CUmod_st{});
}

// A parameter is `.param .u64 name`, or for a struct `.param .align 8 .b8 name[24]`.
CUresult find_kernel(CUfunction* out, const std::string& ptx, const std::string& name) {
  if (ptx.empty()) return give(out, new CUfunc_st{name, {}});
  size_t start = ptx.find(".entry " + name + "("), end = 0;
  if (start == std::string::npos) return CUDA_ERROR_NOT_FOUND;
  auto* kernel = new CUfunc_st{name, {}, current};
  std::string list = ptx.substr(start, ptx.find(')', start) - start);
  std::regex parameter(R"(\.param (?:\.align (\d+) )?\.[a-z](\d+) \w+(?:\[(\d+)\])?)");
  for (std::sregex_iterator each(list.begin(), list.end(), parameter), none; each != none; ++each) {
    size_t size = (*each)[3].matched ? std::stoul((*each)[3]) : std::stoul((*each)[2]) / 8;
    size_t alignment = (*each)[1].matched ? std::stoul((*each)[1]) : size;
    kernel->parameters.emplace_back((end + alignment - 1) / alignment * alignment, size);
    end = kernel->parameters.back().first + size;
  }
  return give(out, kernel);
}

std::vector<std::string> kernels_in(CUmodule module) {
  std::regex entry(R"(\.entry (\w+))");
  return {std::sregex_token_iterator(module->ptx.begin(), module->ptx.end(), entry, 1), {}};
}

CUresult launch(const cuLaunchKernel_params& p) {
  if (!p.f) return CUDA_ERROR_INVALID_HANDLE;
  unsigned threads = p.blockDimX * p.blockDimY * p.blockDimZ;
  REQUIRE(p.gridDimX && p.gridDimY && p.gridDimZ && threads && threads <= 1024);
  REQUIRE(p.gridDimY <= 65535 && p.sharedMemBytes <= 49152);
  if (current && p.f->context && p.f->context != current) return CUDA_ERROR_INVALID_HANDLE;
  if (int(threads) > attribute_of(p.f, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)) return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
  CUDA_KERNEL_NODE_PARAMS kernel{p.f,         p.gridDimX,       p.gridDimY,     p.gridDimZ, p.blockDimX, p.blockDimY,
                                 p.blockDimZ, p.sharedMemBytes, p.kernelParams, p.extra,    nullptr,     nullptr};
  return submit(work_of(kernel), p.hStream);
}

}  // namespace

Work work_of(const CUDA_KERNEL_NODE_PARAMS& p) {
  Work work{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL};
  work.function = p.func, work.parameters = &p;
  work.grid[0] = p.gridDimX, work.grid[1] = p.gridDimY, work.grid[2] = p.gridDimZ;
  work.block[0] = p.blockDimX, work.block[1] = p.blockDimY, work.block[2] = p.blockDimZ;
  work.shared = p.sharedMemBytes;
  if (p.func->name == "spin") work.duration = 1 + *static_cast<long long*>(p.kernelParams[0]);
  return work;
}

DRIVER(cuModuleLoadData, (CUmodule * module, const void* image), (module, image), REQUIRE(image);
       return load(module, static_cast<const char*>(image)))
DRIVER(cuModuleLoadDataEx, (CUmodule * module, const void* image, unsigned count, CUjit_option* options, void** values),
       (module, image, count, options, values), REQUIRE(image); return load(module, static_cast<const char*>(image)))
DRIVER(cuModuleLoad, (CUmodule * module, const char* path), (module, path), std::ifstream file(path);
       if (!file) return CUDA_ERROR_FILE_NOT_FOUND;
       return load(module, std::string(std::istreambuf_iterator<char>(file), {}).c_str()))
DRIVER(cuModuleUnload, (CUmodule module), (module), return CUDA_SUCCESS)
CUresult cuModuleGetFunctionCount(unsigned* count, CUmodule module) { return give(count, kernels_in(module).size()); }
CUresult cuModuleEnumerateFunctions(CUfunction* functions, unsigned, CUmodule module) {
  for (const std::string& name : kernels_in(module)) *functions++ = new CUfunc_st{name, {}};
  return CUDA_SUCCESS;
}
CUresult cuFuncGetName(const char** name, CUfunction function) { return give(name, function->name.c_str()); }
DRIVER(cuModuleGetFunction, (CUfunction * function, CUmodule module, const char* name), (function, module, name),
       REQUIRE(module && name); return find_kernel(function, module->ptx, name))
DRIVER(cuFuncGetParamInfo, (CUfunction f, size_t index, size_t* offset, size_t* size), (f, index, offset, size),
       REQUIRE(index < f->parameters.size()); *offset = f->parameters[index].first;
       return give(size, f->parameters[index].second))
DRIVER(cuFuncGetAttribute, (int* value, CUfunction_attribute attribute, CUfunction f), (value, attribute, f),
       return give(value, attribute_of(f, attribute)))
DRIVER_LAUNCH(cuLaunchKernel, f,
              (CUfunction f, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
               unsigned shared, CUstream stream, void** arguments, void** extra),
              (f, gx, gy, gz, bx, by, bz, shared, stream, arguments, extra), return launch(passed))
