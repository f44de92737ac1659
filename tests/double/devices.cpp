// Starting up, devices and contexts.
#include <dlfcn.h>

#include <cstring>

#include "api.h"

namespace {

std::atomic<unsigned> last_context{0};
std::atomic<bool> started{false};

const auto& kLimits = *new std::map<CUdevice_attribute, int>{
    {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1024},    {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 64},
    {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, 65535},          {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK, 65536},
    {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 232448}};

int device_count() {
  const char* visible = getenv("CUDA_VISIBLE_DEVICES");
  return visible && !*visible ? 0 : option("DOUBLE_DEVICES", 1);
}

// An exit handler that was registered before this one finds the driver gone.
void start() {
  started = true;
  atexit([] { shut_down = true; });
  const char* injection = getenv("CUDA_INJECTION64_PATH");
  if (void* library = injection ? dlopen(injection, RTLD_NOW) : nullptr)
    reinterpret_cast<int (*)()>(dlsym(library, "InitializeInjection"))();
}

}  // namespace

std::atomic<bool> shut_down{false};

CUresult cuInit(unsigned) {
  static std::once_flag once;
  std::call_once(once, start);
  return device_count() ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDriverGetVersion(int* version) { return give(version, option("DOUBLE_DRIVER_VERSION", 13000)); }
CUresult cuGetErrorName(CUresult, const char** name) { return give(name, "an error of the test double"); }

CUresult cuGetProcAddress_v2(const char* name, void** function, int, cuuint64_t, CUdriverProcAddressQueryResult*) {
  void* self = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  void* newer = dlsym(self, (std::string(name) + "_v2").c_str());
  return give(function, newer ? newer : dlsym(self, name));
}

// managedCuda calls cuInit only if this fails.
DRIVER(cuDeviceGetCount, (int* count), (count), return started ? give(count, device_count()) : CUDA_ERROR_NOT_INITIALIZED)
DRIVER(cuDeviceGet, (CUdevice * device, int ordinal), (device, ordinal),
       return ordinal < device_count() ? give(device, ordinal) : CUDA_ERROR_INVALID_DEVICE)
DRIVER(cuDeviceGetName, (char* name, int size, CUdevice device), (name, size, device), REQUIRE(name);
       strncpy(name, "Test double", size); return CUDA_SUCCESS)
DRIVER(cuDeviceGetAttribute, (int* value, CUdevice_attribute attribute, CUdevice device), (value, attribute, device),
       int capability = option("DOUBLE_CAPABILITY", 90);
       if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) return give(value, capability / 10);
       if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) return give(value, capability % 10);
       return kLimits.count(attribute) ? give(value, kLimits.at(attribute)) : CUDA_ERROR_INVALID_VALUE)

DRIVER(cuCtxCreate_v2, (CUcontext * context, unsigned flags, CUdevice device), (context, flags, device),
       REQUIRE(context && device < device_count());
       current = new CUctx_st{++last_context, unsigned(device), {++last_stream}};
       notify_resource(CUPTI_CBID_RESOURCE_CONTEXT_CREATED, current); return give(context, current))
DRIVER(cuCtxDestroy_v2, (CUcontext context), (context), REQUIRE(context);
       notify_resource(CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, context);
       wait_for(context, context->busy_until); context->destroyed = true; if (current == context) current = nullptr; return CUDA_SUCCESS)
DRIVER(cuCtxGetDevice, (CUdevice * device), (device), return current ? give(device, current->device) : CUDA_ERROR_INVALID_CONTEXT)
DRIVER(cuCtxSetCurrent, (CUcontext context), (context), current = context; return CUDA_SUCCESS)
DRIVER_WITHOUT_PARAMETERS(cuCtxSynchronize, return wait_for(current, current ? current->busy_until.load() : 0))
DRIVER_WITHOUT_PARAMETERS(cuProfilerStart, return context_status(current))
DRIVER_WITHOUT_PARAMETERS(cuProfilerStop, return context_status(current))
