#include "cuda/injection.h"

#include <atomic>
#include <mutex>
#include <utility>

#include "agents.h"
#include "cuda/activity.h"
#include "cuda/buffers.h"
#include "cuda/callbacks.h"
#include "cuda/contexts.h"
#include "cuda/earlier.h"
#include "cuda/graphs.h"
#include "cuda/libraries.h"
#include "cuda/lines/sampling.h"
#include "cuda/submissions.h"
#include "cuda/untraced.h"
#include "flusher.h"
#include "guest.h"
#include "modules.h"
#include "settings.h"
#include "windows/windows.h"
#include "writer.h"

namespace collector::cuda {
namespace {

// How long submissions are held back while timings are turned off.
constexpr uint64_t kPatience = 5 * kMillisecond;

CUpti_SubscriberHandle subscriber;
std::atomic<bool> subscribed{false}, injected{false};
std::atomic<unsigned> subscriptions{0};
CUptiResult failure;
bool is_joining = false, has_tried = false;

CUptiResult enable_callbacks() {
  for (auto domain : {CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_CB_DOMAIN_RUNTIME_API})
    if (CUptiResult result = cupti.cuptiEnableDomain(1, subscriber, domain)) return result;
  for (auto id : {CUPTI_CBID_RESOURCE_CONTEXT_CREATED, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
                  CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING,
                  CUPTI_CBID_RESOURCE_MODULE_LOADED})
    if (CUptiResult result = cupti.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, id)) return result;
  return cupti.cuptiEnableCallback(settings().kernel_lines, subscriber, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING);
}

void record_failure(CUptiResult result, int driver_version) {
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) return record_event(Event::cupti_subscribed);
  const char* name = "an unknown error";
  cupti.cuptiGetResultString(result, &name);
  record_event(Event::cupti_failed, driver_version, name);
}

// If only the timings cannot be had, the ledger still counts what is lost.
void subscribe() {
  forget_contexts(), forget_graphs(), forget_submissions();
  if (++subscriptions > 1) forget_modules();
  if ((failure = cupti.cuptiSubscribe(&subscriber, on_callback, nullptr))) return;
  subscribed = true;
  if (!(failure = enable_callbacks())) failure = start_activity(subscriber);
}

void join() {
  if (std::exchange(is_joining, true)) return;  // CUPTI may start the driver, which then calls in.
  uint64_t began = now();
  int version = 0;
  std::string error = open_driver();
  if (error.empty()) {
    driver.cuDriverGetVersion(&version);
    error = open_cupti(version);
  }
  if (error.empty() && !subscribed) subscribe();
  is_joining = false, has_tried = true;
  if (!error.empty()) return record_event(Event::cupti_missing, version, error);
  if (failure) record_failure(failure, version);
  if (!subscribed) return;
  record_event(Event::traced, int(Api::cuda));
  static std::once_flag once;
  std::call_once(once, [] {
    add_source(kActivity);
    if (settings().kernel_lines) add_source(lines::kSamples);
  });
  record_overhead(began, "starting CUPTI");
}

void start() {
  if (!open_spool() && !has_windows()) return;
  auto begin = [] {
    join();
    if (subscribed) start_agent();
  };
  has_windows() ? if_window_is_open(begin) : begin();
}

}  // namespace

bool join_loaded_driver() {
  has_tried = false;
  if (!injected && !is_driver_loaded_unseen()) return true;
  open_spool();
  if (!subscribed) expect_unknown_contexts();
  bool is_new = !subscribed && open_driver().empty();
  if (is_new) record_devices();
  join();
  if (is_new && subscribed && !failure) watch_earlier_migrations();
  return failure != CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
}

void notice_late_driver() {
  if (!has_tried && !subscribed && is_driver_loaded_unseen()) record_event(Event::driver_came_late, 0, "CUDA");
}

void stop_timing() {
  if (!subscribed || failure) return;
  Interval interval(kPatience);
  stop_activity();
}

// cuptiFinalize would take back the last of CUPTI's cost. But CUPTI 13.5 then makes a context that is launching a
// graph fault, and holds up every launch until the GPU is idle, as it does again at the next start.
void leave() {
  if (!subscribed.exchange(false)) return;
  for (auto domain : {CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_CB_DOMAIN_RUNTIME_API}) cupti.cuptiEnableDomain(0, subscriber, domain);
  cupti.cuptiUnsubscribe(subscriber);
  if (!failure) cupti.cuptiActivityFlushPeriod(0);
}

bool is_subscribed() { return subscribed; }
unsigned subscription() { return subscriptions.load(std::memory_order_relaxed); }

}  // namespace collector::cuda

// The driver calls this from cuInit, because CUDA_INJECTION64_PATH names us.
EXPORTED int InitializeInjection() {
  static std::once_flag once;
  collector::cuda::injected = true;
  collector::quietly([] { std::call_once(once, collector::cuda::start); });
  return 1;
}
