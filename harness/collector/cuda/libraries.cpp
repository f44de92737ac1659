#include "cuda/libraries.h"

#include <dlfcn.h>

#include "settings.h"

namespace collector::cuda {
namespace {

std::string last_error() {
  const char* error = dlerror();
  return error ? error : "not loaded";
}

// A CUPTI works with drivers of its own major version and later ones.
void* find_cupti(int driver_version) {
  if (const char* named = setting("CUPTI"); *named) return dlopen(named, RTLD_NOW);
  // Two copies cannot both attach to the driver, so one that the program has loaded comes first.
  for (const char* name : {"libcupti.so.13", "libcupti.so.12"})
    if (void* loaded = dlopen(name, RTLD_NOW | RTLD_NOLOAD)) return loaded;
  bool newer = driver_version >= 13000;
  return dlopen(newer ? setting("CUPTI_13", "libcupti.so.13") : setting("CUPTI_12", "libcupti.so.12"), RTLD_NOW);
}

}  // namespace

Cupti cupti;
Driver driver;

#define TRY(name) table.name = reinterpret_cast<decltype(table.name)>(dlsym(library, #name));
#define LOOK_UP(name) \
  TRY(name) if (!table.name) return last_error();

std::string open_driver() {
  void* library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  if (!library) return last_error();
  Driver& table = driver;
  NEWER_DRIVER_FUNCTIONS(TRY)
  DRIVER_FUNCTIONS(LOOK_UP)
  return {};
}

std::string open_cupti(int driver_version) {
  void* library = find_cupti(driver_version);
  if (!library) return last_error();
  Cupti& table = cupti;
  NEWER_CUPTI_FUNCTIONS(TRY)
  CUPTI_FUNCTIONS(LOOK_UP)
  return {};
}

}  // namespace collector::cuda
