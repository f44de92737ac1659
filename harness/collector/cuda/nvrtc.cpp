// A program that links NVRTC gets the two functions that we export, and one that looks them up gets a wrapper from
// our dlsym. Either way the call must reach the NVRTC that it was meant for, since a process can hold several.
#include "cuda/nvrtc.h"

#include <link.h>

#include <cstring>

#include "agents.h"
#include "guest.h"
#include "ledger.h"
#include "modules.h"

namespace collector::cuda {
namespace {

constexpr char kCreate[] = "nvrtcCreateProgram", kCompile[] = "nvrtcCompileProgram";
constexpr int kInternalError = 11;
using Texts = const char* const*;

uint64_t digest_of(Texts texts, int count, uint64_t earlier) {
  for (int index = 0; texts && index < count; ++index) earlier = digest(texts[index] ? texts[index] : "", earlier);
  return earlier;
}

int create(void* real, void** program, const char* source, const char* name, int count, Texts headers, Texts names) {
  auto* function = reinterpret_cast<int (*)(void**, const char*, const char*, int, Texts, Texts)>(real);
  int status = function(program, source, name, count, headers, names);
  if (status == 0) quietly([&] { set_module(*program, digest_of(headers, count, digest_of(&source, 1, 0))); });
  return status;
}

int compile(void* real, void* program, int count, Texts options) {
  quietly(start_agent);
  CallRecord call{};
  call.api = Api::cuda, call.start = now();
  int status = reinterpret_cast<int (*)(void*, int, Texts)>(real)(program, count, options);
  quietly([&] {
    Writer* writer = capturing() ? Writer::get() : nullptr;
    if (!writer) return;
    call.thread = writer->thread, call.function = writer->text(kCompile);
    uint64_t source = status == 0 ? module_of(program) : 0;
    record_build(call, source ? digest_of(options, count, source) : 0, 0);
  });
  return status;
}

// A wrapper can carry no pointer, so there is one for each of the first few NVRTCs that are met.
template <auto recorder, int slot, typename... Arguments>
void* wrapper_of(void* real, int (*signature)(void*, Arguments...)) {
  static std::atomic<void*> target{nullptr};
  if (void* taken = nullptr; target.compare_exchange_strong(taken, real) || taken == real)
    return reinterpret_cast<void*>(+[](Arguments... arguments) { return recorder(target, arguments...); });
  if constexpr (slot < 7) return wrapper_of<recorder, slot + 1>(real, signature);
  return real;
}

// What the dynamic loader would have bound the caller to: a global definition, or else one in its own dependencies.
// After a tail call the caller is not the library that linked NVRTC, and any that is loaded will have to do.
template <typename Function>
void* linked(const char* name, Function* ours, const void* caller) {
  auto within = [&](const char* path) -> void* {
    void* library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    void* found = library ? plain_dlsym()(library, name) : nullptr;
    if (library) dlclose(library);
    return found == reinterpret_cast<void*>(ours) ? nullptr : found;
  };
  auto find_nvrtc = [](dl_phdr_info* object, size_t, void* path) -> int {
    *static_cast<const char**>(path) = object->dlpi_name;
    return strstr(basename(object->dlpi_name), "libnvrtc") && !strstr(basename(object->dlpi_name), "builtins");
  };
  Dl_info object;
  const char* path;
  void* found = dladdr(caller, &object) ? within(object.dli_fname) : nullptr;
  if (!found) found = plain_dlsym()(RTLD_NEXT, name);
  if (!found && dl_iterate_phdr(find_nvrtc, &path)) found = within(path);
  dlerror();
  return found;
}

}  // namespace

bool is_nvrtc_function(const char* name) { return name && *name == 'n' && !(strcmp(name, kCreate) && strcmp(name, kCompile)); }

void* watched_nvrtc_function(const char* name, void* function) {
  if (!function) return nullptr;
  return strcmp(name, kCreate) ? wrapper_of<compile, 0>(function, compile) : wrapper_of<create, 0>(function, create);
}

}  // namespace collector::cuda

using namespace collector::cuda;

EXPORTED int nvrtcCreateProgram(void** program, const char* source, const char* name, int count, Texts headers, Texts names) {
  void* real = linked(kCreate, nvrtcCreateProgram, __builtin_return_address(0));
  return real ? create(real, program, source, name, count, headers, names) : kInternalError;
}

EXPORTED int nvrtcCompileProgram(void* program, int count, Texts options) {
  void* real = linked(kCompile, nvrtcCompileProgram, __builtin_return_address(0));
  return real ? compile(real, program, count, options) : kInternalError;
}
