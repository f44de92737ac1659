// Starts tracing OpenCL, and gathers the function that records each call.
#include "agents.h"
#include "flusher.h"
#include "opencl/call.h"
#include "opencl/commands.h"
#include "settings.h"
#include "windows/lasting.h"

namespace collector::opencl {
namespace {

// Makes each function a plain recorded call. Those without a status are left out.
#define RECORD(name, op) \
  layer.name = ANY_ARGUMENTS(name) { return Call(#name, op).passes(next->name, arguments...); };

template <typename Layer>
void intercept_everything(Layer& layer) {
#define PLAIN(slot, name) \
  if constexpr (has_status(decltype(layer.name){})) RECORD(name, Op::other)
  OPENCL_FUNCTIONS(PLAIN)
  RECORD(clFinish, Op::synchronise)
  RECORD(clWaitForEvents, Op::synchronise)
}

const Functions* start() {
  static Functions layer{};
  if (!open_spool() && !has_windows()) return nullptr;
  intercept_everything(layer);
  for (auto intercept : {intercept_arguments, intercept_builds, intercept_extensions, intercept_launches,
                         intercept_memory, intercept_queues, intercept_references, intercept_transfers,
                         describe_commands, watch_handles})
    intercept(layer);
  record_lasting_event(Event::traced, int(Api::opencl));
  add_source(kCommands);
  if (capturing() || !has_windows()) start_agent();
  return &layer;
}

}  // namespace

const Functions* recorders() {
  static const Functions* functions = start();
  return functions;
}

}  // namespace collector::opencl
