#include "cuda/earlier.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <mutex>
#include <string>

#include "cuda/buffers.h"
#include "cuda/libraries.h"
#include "windows/lasting.h"

namespace collector::cuda {
namespace {

std::atomic<uint64_t> unprimed{0};  // A bit for each context, by its id.
thread_local bool priming = false;

// It is mapped from this device, among the ordinary mappings. The driver's own memory from there lies far lower.
bool has_managed_memory() {
  std::unique_ptr<FILE, int (*)(FILE*)> mappings(fopen("/proc/self/maps", "re"), fclose);
  for (char line[512]; mappings && fgets(line, sizeof line, mappings.get());)
    if (strstr(line, " /dev/nvidia-uvm\n") && strtoull(line, nullptr, 16) >> 40) return true;
  return false;
}

}  // namespace

void record_devices() {
  int count = 0;
  if (!driver.cuDeviceGet || !driver.cuDeviceGetName || !driver.cuDeviceGetAttribute || driver.cuDeviceGetCount(&count)) return;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    CUdevice device;
    char name[256] = "";
    if (driver.cuDeviceGet(&device, ordinal) || driver.cuDeviceGetName(name, sizeof name - 1, device)) continue;
    auto attribute = [&](CUdevice_attribute which) {
      int value = 0;
      return driver.cuDeviceGetAttribute(&value, which, device), value;
    };
    size_t bytes = 0;
    if (driver.cuDeviceTotalMem_v2) driver.cuDeviceTotalMem_v2(&bytes, device);
    DeviceRecord record{};
    record.api = Api::cuda, record.id = ordinal, record.memory_bytes = bytes;
    record.multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    record.warps_per_multiprocessor = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR) / 32;
    record.blocks_per_multiprocessor = attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR);
    record.registers_per_multiprocessor = attribute(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR);
    record.shared_per_multiprocessor = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
    record_lasting_device(record, name);
  }
}

void watch_earlier_migrations() {
  if (!has_managed_memory()) return;
  watch_migrations();
  static std::once_flag once;
  if (driver.cuMemAllocManaged && driver.cuThreadExchangeStreamCaptureMode) std::call_once(once, [] { unprimed = UINT64_MAX; });
}

void prime_migrations(const CUpti_CallbackData& call) {
  uint64_t bit = uint64_t(1) << call.contextUid % 64;
  if (!(unprimed.load(std::memory_order_relaxed) & bit) || !call.context || !(unprimed.fetch_and(~bit) & bit)) return;
  priming = true;
  uint64_t began = now();
  auto mode = CU_STREAM_CAPTURE_MODE_RELAXED;  // In any other, allocating would spoil a capture that is under way.
  CUdeviceptr byte;
  driver.cuThreadExchangeStreamCaptureMode(&mode);
  CUresult result = driver.cuMemAllocManaged(&byte, 1, CU_MEM_ATTACH_HOST);
  driver.cuThreadExchangeStreamCaptureMode(&mode);
  priming = false;
  record_overhead(began, "starting CUPTI");
  if (result) record_lasting_event(Event::migrations_unseen, 0, "allocating a managed byte failed with CUDA error " + std::to_string(result));
}

bool is_priming() { return priming; }

}  // namespace collector::cuda
