// Starts tracing OpenCL. The loader calls these, because OPENCL_LAYERS names us. A layer sees every
// call, however the program opened the library.
#include <cstring>
#include <mutex>

#include "call_sites.h"
#include "flusher.h"
#include "opencl/call.h"
#include "opencl/commands.h"

namespace collector::opencl {
namespace {

constexpr cl_uint kLayerApiVersionQuery = 0x4240, kLayerApiVersion = 100;  // From cl_loader_layers.

void* table[kSlots];
void* table_for_later_loaders[kSlots];

// Makes each function a plain recorded call. clSVMAlloc and its like return no status, so are left out.
template <typename Result, typename... Arguments>
constexpr bool has_status(Result (*)(Arguments...)) {
  using Last = std::tuple_element_t<sizeof...(Arguments), std::tuple<void, Arguments...>>;
  return std::is_same_v<Result, cl_int> || std::is_same_v<Last, cl_int*>;
}

#define RECORD(name, op) \
  layer.name = ANY_ARGUMENTS(name) { return Call(#name, op).passes(next.name, arguments...); };

template <typename Layer>
void intercept_everything(Layer& layer) {
#define PLAIN(slot, name) \
  if constexpr (has_status(decltype(layer.name){})) RECORD(name, Op::other)
  OPENCL_FUNCTIONS(PLAIN)
  RECORD(clFinish, Op::synchronise)
  RECORD(clWaitForEvents, Op::synchronise)
}

void start(cl_uint slots, void* const* below, const char* loader) {
#define READ(slot, name) next.name = reinterpret_cast<decltype(next.name)>(slot + 0u < slots ? below[slot] : nullptr);
  OPENCL_FUNCTIONS(READ)
  if (!open_spool()) return;
  Functions layer{};
  intercept_everything(layer);
  for (auto intercept : {intercept_arguments, intercept_builds, intercept_extensions, intercept_launches,
                         intercept_memory, intercept_queues, intercept_references, intercept_transfers})
    intercept(layer);
  intercept_platforms(layer, loader);
#define WRITE(slot, name) table[slot] = next.name ? reinterpret_cast<void*>(layer.name) : nullptr;
  OPENCL_FUNCTIONS(WRITE)
  // A process may hold two loaders. Every call but the first goes by its object, so either can make it.
  memcpy(table_for_later_loaders + 1, table + 1, sizeof table - sizeof *table);
  record_event(Event::traced, int(Api::opencl));
  add_source(kCommands);
  start_agent();
}

}  // namespace

Functions next;

}  // namespace collector::opencl

using namespace collector::opencl;

EXPORTED cl_int clGetLayerInfo(cl_uint query, size_t size, void* value, size_t* size_out) {
  if (query != kLayerApiVersionQuery || (value && size < sizeof kLayerApiVersion)) return CL_INVALID_VALUE;
  if (value) memcpy(value, &kLayerApiVersion, sizeof kLayerApiVersion);
  if (size_out) *size_out = sizeof kLayerApiVersion;
  return CL_SUCCESS;
}

EXPORTED cl_int clInitLayer(cl_uint slots, void* const* below, cl_uint* slots_out, void* const** ours) {
  if (!below || !slots_out || !ours) return CL_INVALID_VALUE;
  Dl_info loader{};
  dladdr(__builtin_return_address(0), &loader);
  *slots_out = kSlots;
  *ours = table_for_later_loaders;
  static std::once_flag once;
  collector::quietly([&] {
    std::call_once(once, [&] {
      start(slots, below, loader.dli_fname ? loader.dli_fname : "");
      *ours = table;
    });
  });
  return CL_SUCCESS;
}
