// One record for each call that the program makes. A runtime call and the driver calls nested in it
// share a correlation id, and become one record.
#include "cuda/callbacks.h"

#include <algorithm>
#include <utility>

#include "agents.h"
#include "contents.h"
#include "cuda/activity.h"
#include "cuda/arguments.h"
#include "cuda/buffers.h"
#include "cuda/commands.h"
#include "cuda/contexts.h"
#include "cuda/counters/captures.h"
#include "cuda/counters/replay.h"
#include "cuda/earlier.h"
#include "cuda/functions.h"
#include "cuda/graphs.h"
#include "cuda/injection.h"
#include "cuda/libraries.h"
#include "cuda/cubins.h"
#include "cuda/lines/loads.h"
#include "cuda/lines/sampling.h"
#include "cuda/nodes.h"
#include "cuda/passed.h"
#include "cuda/refusals.h"
#include "cuda/submissions.h"
#include "cuda/timings.h"
#include "guest.h"
#include "ledger.h"
#include "modules.h"
#include "settings.h"
#include "side_records.h"

namespace collector::cuda {
namespace {

struct OpenCall {
  int depth;
  CallRecord* record;  // null if it is not recorded
  bool made_node;
  uint32_t folder;
};
thread_local OpenCall open_call{};
thread_local unsigned open_calls_subscription = 0;
bool heard_flusher = false;

struct Callback {
  CUpti_CallbackDomain domain;
  CUpti_CallbackId id;
  const CUpti_CallbackData& data;
  const Function& called = function_of(domain, id, data.functionName);

  const Function& function() const { return called; }
  bool is_runtime() const { return domain == CUPTI_CB_DOMAIN_RUNTIME_API; }
  bool is_driver(CUpti_CallbackId wanted) const { return !is_runtime() && id == wanted; }

  // Of a driver launch.
  const void* launched_function() const {
    bool is_second = is_driver(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx) || is_driver(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz);
    return static_cast<const void* const*>(data.functionParams)[is_second];
  }

  // A few runtime functions return something else, or nothing.
  int status() const {
    bool other = is_runtime() && (id == CUPTI_RUNTIME_TRACE_CBID_cudaGetErrorString_v3020 ||
                                  id == CUPTI_RUNTIME_TRACE_CBID_cudaGetErrorName_v6050 ||
                                  id == CUPTI_RUNTIME_TRACE_CBID_cudaCreateChannelDesc_v3020);
    return other || !data.functionReturnValue ? 0 : *static_cast<const int*>(data.functionReturnValue);
  }
};

uint32_t kernel_of(Writer& writer, const Callback& callback) {
  const char* name = callback.data.symbolName;
  return callback.is_runtime() || !name ? writer.text(name) : kernel_text(writer, name, callback.launched_function());
}

void enter(const Callback& callback) {
  if (open_call.depth++ > 0) {
    // Only the driver's launch, inside the runtime's, says which module the kernel is from.
    if (open_call.record && open_call.record->kernel && callback.function().op == Op::launch && callback.data.symbolName)
      open_call.record->kernel = kernel_of(*Writer::existing(), callback);
    return;
  }
  Writer* writer = Writer::get();
  open_call = {1, nullptr, false, writer ? writer->folder() : 0};
  if (!writer) return;
  const Function& function = callback.function();
  CallRecord call{};
  call.api = Api::cuda;
  call.statuses = callback.is_runtime() ? Statuses::runtime : Statuses::driver;
  call.op = function.op;
  call.direction = function.direction;
  call.correlation = callback.data.correlationId;
  call.function = writer->text(callback.data.functionName);
  if (function.op == Op::launch) call.kernel = kernel_of(*writer, callback);
  Parameters parameters;
  read_parameters(callback.domain, callback.id, callback.data.functionParams, parameters);
  open_call.record = begin_call(*writer, call, parameters, function.act == Act::release);
}

void follow_graphs(const Callback& callback) {
  if (!callback.is_runtime() && callback.function().op == Op::graph) note_launch(callback.data);
  if (callback.is_driver(CUPTI_DRIVER_TRACE_CBID_cuGraphNodeSetEnabled))
    await_timings(static_cast<const cuGraphNodeSetEnabled_params*>(callback.data.functionParams)->hGraphExec);
}

void describe(CallRecord& call, const Callback& callback, const Details& details) {
  const Function& function = callback.function();
  if (function.op < call.op || (function.op == Op::other && !details.bytes)) return;
  if (function.op > call.op) call.bytes = 0;
  call.op = function.op;
  call.direction = details.direction == Direction::unknown ? function.direction : details.direction;
  call.memory = function.memory;
  call.address = details.address;
  call.bytes += details.bytes;
  call.expected = std::min<unsigned>(call.expected + details.expected, UINT16_MAX);
  if (details.expected) call.correlation = callback.data.correlationId;
  if (open_call.made_node) return;
  if (call.op == Op::copy) notice_copy(call, 0, details.host);
  // Inside a runtime call a load has no time of its own, and is the runtime's doing.
  if (CUdevice device = -1; details.module && open_call.depth == 1)
    driver.cuCtxGetDevice(&device), record_build(call, details.module, device + 1);
}

// A library belongs to no context, and nor does memory from a pool or from cuMemCreate.
bool outlives_context(std::string_view function) {
  return function.find("Async") != function.npos || function == "cuMemCreate" || function.find("cuLibrary") == 0;
}

// The code that the runtime loads for itself is not the program's to unload.
void follow_handle(CallRecord& call, const Callback& callback, const Details& details) {
  const Function& function = callback.function();
  bool is_code = function.kind == Handle::module || function.kind == Handle::function;
  if (function.kind == Handle::none || open_call.made_node || (is_code && open_call.depth > 1)) return;
  uint64_t parent = details.parent ? details.parent : outlives_context(function.name) ? 0 : uint64_t(callback.data.context);
  record_handle(call, {function.kind, function.act, details.handle, parent, parent != 0});
  if (function.name == "cuMemHostRegister_v2") examine_loan(call, reinterpret_cast<void*>(details.handle));
}

// The resource callbacks also tell of a primary context, which no call names.
void follow_context(Act act, CUcontext context) {
  if (open_call.depth > 0 && open_call.record) record_handle(*open_call.record, {Handle::context, act, uint64_t(context)});
}

void finish(CallRecord& call, const Callback& callback, int status) {
  call.status = status;
  if (has_failed(call)) record_detail(call, "context", uint64_t(callback.data.context));
  // During stream capture a call adds a node to a graph, and the device gets nothing.
  if (open_call.made_node) {
    call.op = Op::other;
    call.expected = 0;
  }
  if (status == 0 && call.op == Op::launch) call.expected = std::max<uint16_t>(call.expected, 1);
  end_call(*Writer::existing(), call);
}

void follow_capture_range(const Callback& callback) {
  if (has_windows()) return;
  if (callback.is_driver(CUPTI_DRIVER_TRACE_CBID_cuProfilerStart)) set_capturing(true);
  if (callback.is_driver(CUPTI_DRIVER_TRACE_CBID_cuProfilerStop) && capturing()) {
    end_capture_range(callback.data.correlationId);
    set_capturing(false);
  }
}

void leave(const Callback& callback) {
  if (open_call.depth == 0) return;  // We subscribed during this call.
  bool outermost = open_call.depth == 1;
  CallRecord* call = open_call.record;
  int status = callback.status();
  if (auto read = callback.function().read; status == 0 && !callback.is_runtime()) {
    Details details = read ? read(callback.data.functionParams) : Details{};
    if (callback.function().op == Op::graph) details.address = launch_stream(callback.data);
    if (call) describe(*call, callback, details), follow_handle(*call, callback, details);
    // Inside a call of the driver, any other is the collector's own.
    bool is_programs = call && (outermost || call->statuses == Statuses::runtime);
    if (is_programs && !(open_call.made_node && submits_work(callback.function().op)))
      record_command(*call, callback.id, callback.data, callback.function().op);
  }
  if (call && status != 0 && !callback.is_runtime()) explain_refusal(*call, callback.data, callback.function(), status, !outermost);
  if (call && settings().capture_arguments && !callback.is_runtime() && callback.function().op == Op::launch)
    call->address = record_arguments(callback.data, status == 0);
  --open_call.depth;  // Only now, since those may call the driver.
  if (call && outermost) finish(*call, callback, status);
  follow_capture_range(callback);
  if (is_fault(status) && outermost && recording()) {
    record_fault(callback.data.context, status);
    salvage_after_fault();
  }
}

// The thread's call may have begun in an earlier window, whose blocks it no longer has, or have ended unseen.
void forget_earlier_window() {
  if (std::exchange(open_calls_subscription, subscription()) != subscription()) open_call = {}, forget_own_submission();
  Writer::get();
  if (open_call.record && open_call.folder != Writer::existing()->folder()) open_call.record = nullptr;
}

void sample_kernels(CUpti_CallbackId id, const CUpti_ResourceData& data) {
  if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) lines::start_sampling(data.context);
  if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) lines::stop_sampling(data.context);
  if (id == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING) lines::before_unload(data.context);
  if (auto* module = static_cast<const CUpti_ModuleResourceData*>(data.resourceDescriptor); id == CUPTI_CBID_RESOURCE_MODULE_LOADED)
    if (module && module->pCubin) lines::note_cubin({module->pCubin, module->cubinSize});
}

void follow_node(const CUpti_GraphData* data, bool is_new) {
  CallRecord* call = open_call.depth > 0 ? open_call.record : nullptr;
  open_call.made_node |= is_new;
  if (is_new && call && !call->stack) call->stack = current_stack();
  if (data) set_node_stack(data->node, is_new && call ? call->stack : 0);
}

void on_resource(CUpti_CallbackId id, const CUpti_ResourceData& data) {
  if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) add_context(data.context), follow_context(Act::create, data.context);
  if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING)
    remove_context(data.context), counters::forget_captures(data.context), follow_context(Act::release, data.context);
  if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED || id == CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING)
    follow_node(static_cast<const CUpti_GraphData*>(data.resourceDescriptor), id == CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED);
  if (auto* module = static_cast<const CUpti_ModuleResourceData*>(data.resourceDescriptor); id == CUPTI_CBID_RESOURCE_MODULE_LOADED)
    if (module && module->pCubin) examine_module({module->pCubin, module->cubinSize});
  if (settings().kernel_lines) sample_kernels(id, data);
}

}  // namespace

bool audit_callbacks() {
  int devices;
  heard_flusher = false;
  if (driver.cuDeviceGetCount(&devices) == CUDA_SUCCESS && !heard_flusher) record_event(Event::cupti_detached);
  return heard_flusher;
}

void CUPTIAPI on_callback(void*, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  if (on_flusher_thread()) return void(heard_flusher = true);
  if (!data || counters::in_profiler() || is_priming()) return;
  quietly([&] {
    if (has_windows()) forget_earlier_window();
    Writer::Pin pin;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) return on_resource(id, *static_cast<const CUpti_ResourceData*>(data));
    Callback callback{domain, id, *static_cast<const CUpti_CallbackData*>(data)};
    bool counting = settings().counters && !callback.is_runtime();
    bool submits = !callback.is_runtime() && submits_work(callback.function().op);
    bool wants_lines = settings().kernel_lines && !callback.is_runtime() && callback.function().op == Op::load;
    if (callback.data.callbackSite == CUPTI_API_ENTER) {
      if (submits) prime_migrations(callback.data);
      enter(callback);
      if (wants_lines) lines::enter_load(callback.data);
      follow_graphs(callback);
      if (callback.function().memory == Memory::managed) watch_migrations();
      if (counting) counters::enter_driver(callback.data, callback.function(), open_call.record);
      if (submits && !has_stopped_activity()) begin_submission();
    } else {
      if (submits) end_submission();
      if (wants_lines) lines::leave_load(callback.data);
      if (counting) counters::leave_driver(callback.data, callback.status());
      leave(callback);
    }
  });
}

}  // namespace collector::cuda
