// Starts tracing CUDA. The driver calls this from cuInit, because CUDA_INJECTION64_PATH names us.
#include <mutex>

#include "agents.h"
#include "cuda/activity.h"
#include "cuda/buffers.h"
#include "cuda/callbacks.h"
#include "cuda/libraries.h"
#include "flusher.h"
#include "guest.h"
#include "writer.h"

namespace collector::cuda {
namespace {

CUptiResult enable_callbacks(CUpti_SubscriberHandle subscriber) {
  for (auto domain : {CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_CB_DOMAIN_RUNTIME_API})
    if (CUptiResult result = cupti.cuptiEnableDomain(1, subscriber, domain)) return result;
  for (auto id : {CUPTI_CBID_RESOURCE_CONTEXT_CREATED, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
                  CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, CUPTI_CBID_RESOURCE_MODULE_LOADED})
    if (CUptiResult result = cupti.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, id)) return result;
  return CUPTI_SUCCESS;
}

void record_failure(CUptiResult result, int driver_version) {
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) return record_event(Event::cupti_subscribed);
  const char* name = "an unknown error";
  cupti.cuptiGetResultString(result, &name);
  record_event(Event::cupti_failed, driver_version, name);
}

void start() {
  if (!open_spool()) return;
  uint64_t began = now();
  int version = 0;
  std::string error = open_driver();
  if (error.empty()) {
    driver.cuDriverGetVersion(&version);
    error = open_cupti(version);
  }
  if (!error.empty()) return record_event(Event::cupti_missing, version, error);

  CUpti_SubscriberHandle subscriber;
  if (CUptiResult result = cupti.cuptiSubscribe(&subscriber, on_callback, nullptr))
    return record_failure(result, version);
  // If only the timings cannot be had, the ledger still counts what is lost.
  CUptiResult result = enable_callbacks(subscriber);
  if (result || (result = start_activity(subscriber))) record_failure(result, version);
  record_event(Event::traced, int(Api::cuda));
  add_source(kActivity);
  record_overhead(began, "starting CUPTI");
  start_agent();
}

}  // namespace
}  // namespace collector::cuda

EXPORTED int InitializeInjection() {
  static std::once_flag once;
  collector::quietly([] { std::call_once(once, collector::cuda::start); });
  return 1;
}
