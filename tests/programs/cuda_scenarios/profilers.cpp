// Programs that use CUPTI themselves.
#include <cupti.h>

#include "scenarios.h"

namespace {

const char* cupti = getenv(getenv("INTEROP_PROF_CUPTI") ? "INTEROP_PROF_CUPTI" : "INTEROP_PROF_CUPTI_13");

void detaches() {
  Gpu gpu;
  gpu.spin(1), cuCtxSynchronize();
  CHECK(FROM(cupti, cuptiActivityFlushAll)(0) || FROM(cupti, cuptiFinalize)());
  gpu.spin(3), cuCtxSynchronize();
}

void subscribes() {
  CUpti_SubscriberHandle subscriber;
  CHECK(FROM(cupti, cuptiSubscribe)(&subscriber, [](void*, auto, auto, const void*) {}, nullptr));
  Gpu().spin(3);
}

void lend(uint8_t** bytes, size_t* size, size_t* most) { *bytes = new uint8_t[*size = 1 << 20], *most = 0; }

// A tracer that asks for records without subscribing.
void traces_itself() {
  Gpu gpu;
  gpu.spin(1, 100000000);
  auto take = [](CUcontext, uint32_t, uint8_t* bytes, size_t, size_t used) {
    for (CUpti_Activity* record = nullptr; !FROM(cupti, cuptiActivityGetNextRecord)(bytes, used, &record);)
      if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) say(reinterpret_cast<CUpti_ActivityKernel9*>(record)->name);
  };
  if (FROM(cupti, cuptiActivityRegisterCallbacks)(lend, take) ||
      FROM(cupti, cuptiActivityEnable)(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL))
    say("refused");
  gpu.spin(3), cuCtxSynchronize();
  CHECK(FROM(cupti, cuptiActivityFlushAll)(0));
}

// A tracer that has a buffer out before the collector starts.
void traced_first() {
  CHECK(FROM(cupti, cuptiActivityRegisterCallbacks)(lend, [](auto...) {}));
  CHECK(FROM(cupti, cuptiActivityEnable)(CUPTI_ACTIVITY_KIND_DEVICE));
  Gpu gpu;
  CHECK(FROM(cupti, cuptiActivityFlushAll)(0));
  gpu.spin(3);
}

}  // namespace

const Scenarios kProfilers = {
    {"subscribes", subscribes},
    {"traces-itself", traces_itself},
    {"traced-first", traced_first},
    {"detaches", detaches},
};
