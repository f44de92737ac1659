// Each CUPTI release from 12.6 on only adds fields to the end of these records, so the oldest layout
// reads them all.
#include "cuda/timings.h"

#include "ledger.h"

namespace collector::cuda {
namespace {

std::atomic<uint32_t> last_captured{0};

Memory memory(unsigned kind) {
  switch (kind) {
    case CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE: return Memory::pageable;
    case CUPTI_ACTIVITY_MEMORY_KIND_PINNED: return Memory::pinned;
    case CUPTI_ACTIVITY_MEMORY_KIND_DEVICE:
    case CUPTI_ACTIVITY_MEMORY_KIND_DEVICE_STATIC: return Memory::device;
    case CUPTI_ACTIVITY_MEMORY_KIND_ARRAY: return Memory::array;
    case CUPTI_ACTIVITY_MEMORY_KIND_MANAGED:
    case CUPTI_ACTIVITY_MEMORY_KIND_MANAGED_STATIC: return Memory::managed;
    default: return Memory::unknown;
  }
}

template <typename Activity>
WorkRecord work(Op op, const Activity& activity) {
  WorkRecord record{};
  record.api = Api::cuda;
  record.op = op;
  record.start = activity.start;
  record.end = activity.end;
  record.correlation = activity.correlationId;
  record.device = activity.deviceId;
  record.context = activity.contextId;
  record.stream = activity.streamId;
  record.graph = activity.graphId;
  return record;
}

WorkRecord kernel(Writer& writer, const CUpti_ActivityKernel9& activity) {
  WorkRecord record = work(Op::launch, activity);
  record.kernel = writer.text(activity.name);
  record.block_x = activity.blockX;
  record.block_y = activity.blockY;
  record.block_z = activity.blockZ;
  record.global_x = uint64_t(activity.gridX) * activity.blockX;
  record.global_y = uint64_t(activity.gridY) * activity.blockY;
  record.global_z = uint64_t(activity.gridZ) * activity.blockZ;
  record.registers = activity.registersPerThread;
  record.static_shared = activity.staticSharedMemory;
  record.dynamic_shared = activity.dynamicSharedMemory;
  record.local_memory = activity.localMemoryPerThread;
  return record;
}

template <typename Activity>
WorkRecord copy(const Activity& activity) {
  static_assert(int(Direction::HtoA) == CUPTI_ACTIVITY_MEMCPY_KIND_HTOA &&
                int(Direction::PtoP) == CUPTI_ACTIVITY_MEMCPY_KIND_PTOP);
  WorkRecord record = work(Op::copy, activity);
  record.bytes = activity.bytes;
  if (activity.copyKind <= CUPTI_ACTIVITY_MEMCPY_KIND_PTOP) record.direction = Direction(activity.copyKind);
  record.source = memory(activity.srcKind);
  record.target = memory(activity.dstKind);
  return record;
}

WorkRecord fill(const CUpti_ActivityMemset4& activity) {
  WorkRecord record = work(Op::memset, activity);
  record.bytes = activity.bytes;
  record.target = memory(activity.memoryKind);
  return record;
}

void record_device(Writer& writer, const CUpti_ActivityDevice5& activity) {
  if (!activity.isCudaVisible) return;
  DeviceRecord record{};
  record.api = Api::cuda;
  record.id = activity.id;
  record.name = writer.text(activity.name);
  record.memory_bytes = activity.globalMemorySize;
  record.multiprocessors = activity.numMultiprocessors;
  record.warps_per_multiprocessor = activity.maxWarpsPerMultiprocessor;
  record.blocks_per_multiprocessor = activity.maxBlocksPerMultiprocessor;
  record.registers_per_multiprocessor = activity.maxRegistersPerMultiprocessor;
  record.shared_per_multiprocessor = activity.maxSharedMemoryPerMultiprocessor;
  writer.append(record);
}

// This keeps nearly all work outside a capture range off the disk. The reader leaves out the rest.
void keep(Writer& writer, const WorkRecord& record) {
  if (capturing() || record.correlation <= last_captured) writer.append(record);
}

template <typename T>
const T& as(const CUpti_Activity& activity) {
  return reinterpret_cast<const T&>(activity);
}

}  // namespace

void record_activity(Writer& writer, const CUpti_Activity& activity) {
  switch (activity.kind) {
    case CUPTI_ACTIVITY_KIND_KERNEL:
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
      return keep(writer, kernel(writer, as<CUpti_ActivityKernel9>(activity)));
    case CUPTI_ACTIVITY_KIND_MEMCPY: return keep(writer, copy(as<CUpti_ActivityMemcpy5>(activity)));
    case CUPTI_ACTIVITY_KIND_MEMCPY2: return keep(writer, copy(as<CUpti_ActivityMemcpyPtoP4>(activity)));
    case CUPTI_ACTIVITY_KIND_MEMSET: return keep(writer, fill(as<CUpti_ActivityMemset4>(activity)));
    case CUPTI_ACTIVITY_KIND_DEVICE: return record_device(writer, as<CUpti_ActivityDevice5>(activity));
    default: return;
  }
}

// Another thread's launch may have passed the range's check already, and not yet have its number.
void end_capture_range(uint32_t correlation) { last_captured = correlation + 1024; }

}  // namespace collector::cuda
