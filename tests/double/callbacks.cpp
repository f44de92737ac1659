#include "double.h"

namespace {

std::atomic<CUpti_CallbackFunc> subscriber{nullptr};
std::atomic<bool> enabled[CUPTI_CB_DOMAIN_SIZE], enabled_resources[CUPTI_CBID_RESOURCE_SIZE];
std::atomic<uint32_t> last_correlation{0};
thread_local int depth = 0;
thread_local bool in_callback = false;

void send(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  CUpti_CallbackFunc callback = subscriber;
  if (in_callback || !callback) return;
  in_callback = true;
  callback(nullptr, domain, id, data);
  in_callback = false;
}

}  // namespace

thread_local uint32_t correlation = 0;

Traced::Traced(CUpti_CallbackDomain domain, CUpti_CallbackId id, const char* name, const void* parameters,
               CUfunction kernel)
    : domain_(domain), id_(id) {
  if (depth++ == 0) correlation = ++last_correlation;  // Nested calls share the outer one's.
  data_.callbackSite = CUPTI_API_ENTER;
  data_.functionName = name;
  data_.functionParams = parameters;
  data_.symbolName = kernel ? kernel->name.c_str() : nullptr;
  data_.context = current;
  data_.correlationId = correlation;
  data_.correlationData = &scratch_;
  if (enabled[domain_]) send(domain_, id_, &data_);
}

CUresult Traced::returning(CUresult result) {
  data_.callbackSite = CUPTI_API_EXIT;
  data_.functionReturnValue = &result;
  data_.context = current;
  if (enabled[domain_]) send(domain_, id_, &data_);
  --depth;
  return result;
}

void notify_resource(CUpti_CallbackIdResource id, CUcontext context, void* descriptor) {
  CUpti_ResourceData data{};
  data.resourceDescriptor = descriptor;
  data.context = context;
  if (enabled_resources[id]) send(CUPTI_CB_DOMAIN_RESOURCE, id, &data);
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* handle, CUpti_CallbackFunc callback, void*) {
  if (subscriber) return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  if (long result = option("DOUBLE_SUBSCRIBE_RESULT", 0)) return CUptiResult(result);
  subscriber = callback;
  *handle = reinterpret_cast<CUpti_SubscriberHandle>(&subscriber);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle) {
  for (auto& domain : enabled) domain = false;
  for (auto& resource : enabled_resources) resource = false;
  subscriber = nullptr;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(uint32_t enable, CUpti_SubscriberHandle, CUpti_CallbackDomain domain) {
  enabled[domain] = enable;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle, CUpti_CallbackDomain domain,
                                CUpti_CallbackId id) {
  if (domain != CUPTI_CB_DOMAIN_RESOURCE) return CUPTI_ERROR_NOT_SUPPORTED;
  enabled_resources[id] = enable;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetStreamIdEx(CUcontext context, CUstream stream, uint8_t per_thread, uint32_t* id) {
  *id = stream_of(context, !stream && per_thread ? CU_STREAM_PER_THREAD : stream)->id;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiFinalize() {
  for (auto& domain : enabled) domain = false;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char** name) {
  *name = result == CUPTI_ERROR_NOT_INITIALIZED ? "CUPTI_ERROR_NOT_INITIALIZED" : "CUPTI_ERROR_UNKNOWN";
  return CUPTI_SUCCESS;
}
