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

}  // namespace

void intercept_platforms(Functions& layer, const char* loader) {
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
