// When the machine's first loader ignores layers, the supervisor puts another in its place, by a link in
// the spool. Loaders find different drivers and sort them differently, and programs hard-code platform
// 0. So the list of platforms still comes from the displaced loader. A platform is an object of its
// driver, which works the same through any loader.
#include <cstring>

#include "opencl/call.h"
#include "settings.h"

namespace collector::opencl {
namespace {

std::string& displaced_path() { return immortal<std::string>(); }

// Not opened as the layer starts, since the other loader is still in the middle of its own start.
cl_int platforms(cl_uint size, cl_platform_id* list, cl_uint* count) {
  static auto* function = [] {
    void* loader = dlopen(displaced_path().c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
    void* found = loader ? dlsym(loader, "clGetPlatformIDs") : nullptr;
    return found ? reinterpret_cast<decltype(&clGetPlatformIDs)>(found) : next.clGetPlatformIDs;
  }();
  return function(size, list, count);
}

// A null platform means the loader's first.
cl_platform_id or_first(cl_platform_id platform) {
  if (!platform) platforms(1, &platform, nullptr);
  return platform;
}

// The commands in a command buffer never pass a layer, so the verdict has to say that some are missing.
using EnqueueBuffer = cl_int (*)(cl_uint, cl_command_queue*, void*, cl_uint, const cl_event*, cl_event*);
std::atomic<EnqueueBuffer> enqueuers[2];

template <int Driver>
cl_int enqueue_buffer(cl_uint count, cl_command_queue* queues, void* buffer, cl_uint waits, const cl_event* list,
                      cl_event* event) {
  static std::atomic<bool> said{false};
  if (!said.exchange(true)) quietly([] { record_event(Event::opencl_command_buffer); });
  return Call("clEnqueueCommandBufferKHR", Op::other)
      .passes(enqueuers[Driver].load(), count, queues, buffer, waits, list, event);
}

void* extension_function(cl_platform_id platform, const char* name) {
  void* function = next.clGetExtensionFunctionAddressForPlatform(platform, name);
  if (!function || strcmp(name, "clEnqueueCommandBufferKHR") != 0) return function;
  for (int driver : {0, 1}) {
    EnqueueBuffer known = nullptr, wanted = reinterpret_cast<EnqueueBuffer>(function);
    if (enqueuers[driver].compare_exchange_strong(known, wanted) || known == wanted)
      return reinterpret_cast<void*>(driver ? enqueue_buffer<1> : enqueue_buffer<0>);
  }
  return function;
}

}  // namespace

void intercept_platforms(Functions& layer, const char* loader) {
  layer.clGetExtensionFunctionAddressForPlatform = extension_function;
  displaced_path() = setting("DISPLACED_LOADER");
  if (displaced_path().empty() || strncmp(loader, settings().spool, strlen(settings().spool)) != 0) return;
  layer.clGetPlatformIDs = ANY_ARGUMENTS(clGetPlatformIDs) {
    return Call("clGetPlatformIDs", Op::other).passes(platforms, arguments...);
  };
  layer.clGetDeviceIDs = [](cl_platform_id platform, auto... rest) -> cl_int {
    return Call("clGetDeviceIDs", Op::other).passes(next.clGetDeviceIDs, or_first(platform), rest...);
  };
}

}  // namespace collector::opencl
