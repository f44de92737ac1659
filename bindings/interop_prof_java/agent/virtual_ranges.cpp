#include "virtual_ranges.h"

#include <jvmti.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <vector>

#include "guest.h"

namespace jvm {
namespace {

// A virtual thread's open ranges. Its JVMTI storage holds them while there are any.
using Open = std::vector<uint64_t>;

const InteropProfCollector* ranges;
std::atomic<jvmtiEnv*> watching{nullptr};

Open* open_ranges(jvmtiEnv* jvmti) {
  void* found = nullptr;
  jvmti->GetThreadLocalStorage(nullptr, &found);
  return static_cast<Open*>(found);
}

void each_open_range(jvmtiEnv* jvmti, void (*action)(uint64_t)) {
  if (Open* open = open_ranges(jvmti)) std::for_each(open->begin(), open->end(), action);
}

// During both events the current thread is the virtual one.
void JNICALL on_mount(jvmtiEnv* jvmti, ...) { each_open_range(jvmti, ranges->enter_range); }
void JNICALL on_unmount(jvmtiEnv* jvmti, ...) { each_open_range(jvmti, ranges->leave_range); }

bool listen(jvmtiEnv* jvmti, const char* id, jvmtiExtensionEvent callback) {
  jvmtiExtensionEventInfo* all;  // It is small, and made of many allocations, so it is kept.
  jint count;
  if (jvmti->GetExtensionEvents(&count, &all)) return false;
  auto* found = std::find_if(all, all + count, [&](const auto& each) { return strcmp(each.id, id) == 0; });
  if (found == all + count || jvmti->SetExtensionEventCallback(found->extension_event_index, callback)) return false;
  // The index is outside the range of jvmtiEvent.
  auto enable = reinterpret_cast<jvmtiError (*)(jvmtiEnv*, jvmtiEventMode, jint, jthread, ...)>(
      reinterpret_cast<void*>(jvmti->functions->SetEventNotificationMode));
  return !enable(jvmti, JVMTI_ENABLE, found->extension_event_index, nullptr);
}

// An environment of its own, since the sampler's uses each thread's storage too.
bool watch(const InteropProfCollector& collector, JNIEnv* jni) {
  ranges = &collector;
  JavaVM* vm;
  jvmtiEnv* jvmti;
  jvmtiCapabilities wanted{};
  wanted.can_support_virtual_threads = 1;
  if (jni->GetJavaVM(&vm) || vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION_1_2)) return false;
  if (jvmti->AddCapabilities(&wanted) || !listen(jvmti, "com.sun.hotspot.events.VirtualThreadMount", on_mount) ||
      !listen(jvmti, "com.sun.hotspot.events.VirtualThreadUnmount", on_unmount))
    return false;
  watching = jvmti;
  return true;
}

}  // namespace

uint64_t open_on_virtual_thread(const InteropProfCollector& collector, JNIEnv* jni, std::string_view name) {
  static bool is_watching = watch(collector, jni);
  uint64_t id = 0;
  collector::quietly([&] {
    if (!is_watching) return;
    Open* known = open_ranges(watching);
    Open* open = known ? known : new Open;
    open->push_back(0);
    if (!known && watching.load()->SetThreadLocalStorage(nullptr, open)) return delete open;
    open->back() = id = collector.open_range(name.data(), name.size(), nullptr, kInteropProfFlow);
  });
  return id;
}

void close_on_virtual_thread(uint64_t id) {
  jvmtiEnv* jvmti = watching;
  Open* open = jvmti ? open_ranges(jvmti) : nullptr;
  if (!open) return;
  open->erase(std::remove(open->begin(), open->end(), id), open->end());
  if (open->empty() && !jvmti->SetThreadLocalStorage(nullptr, nullptr)) delete open;
}

}  // namespace jvm
