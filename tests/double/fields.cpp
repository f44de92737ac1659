// Records of chosen fields, as CUPTI 13.3 and later write them: in the order asked, and some of them wider.
#include <cstddef>
#include <cstring>

#include "double.h"

namespace {

struct Source {
  size_t offset, size, width;
};

#define FROM(Structure, member, width) {offsetof(Structure, member), sizeof(Structure::member), width}
#define KERNEL(id, member, width) {KERNEL_FIELD_##id, FROM(CUpti_ActivityKernel9, member, width)}
#define COPY(id, member, width) {MEMCPY_FIELD_##id, FROM(CUpti_ActivityMemcpy5, member, width)}
#define FILL(id, member, width) {MEMSET_FIELD_##id, FROM(CUpti_ActivityMemset4, member, width)}
#define DEVICE(id, member, width) {DEVICE_FIELD_##id, FROM(CUpti_ActivityDevice5, member, width)}
#define WORK(OF, ids)                                                                                     \
  OF(KIND, kind, 4), OF(START, start, 8), OF(END, end, 8), OF(CORRELATION_ID, correlationId, 8),          \
      OF(DEVICE_ID, deviceId, 4), OF(CONTEXT_ID, contextId, ids), OF(STREAM_ID, streamId, ids), OF(GRAPH_ID, graphId, 4)

// Those that the double fills in. Any other is 0.
auto& sources = *new std::map<int, std::map<int, Source>>{
    {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
     {WORK(KERNEL, 8), KERNEL(NAME, name, 8), KERNEL(GRID_X, gridX, 4), KERNEL(GRID_Y, gridY, 4), KERNEL(GRID_Z, gridZ, 4),
      KERNEL(BLOCK_X, blockX, 4), KERNEL(BLOCK_Y, blockY, 4), KERNEL(BLOCK_Z, blockZ, 4),
      KERNEL(REGISTERS_PER_THREAD, registersPerThread, 2), KERNEL(STATIC_SHARED_MEMORY, staticSharedMemory, 4),
      KERNEL(DYNAMIC_SHARED_MEMORY, dynamicSharedMemory, 4)}},
    {CUPTI_ACTIVITY_KIND_MEMCPY,
     {WORK(COPY, 4), COPY(BYTES, bytes, 8), COPY(COPY_KIND, copyKind, 1), COPY(SRC_KIND, srcKind, 1),
      COPY(DST_KIND, dstKind, 1)}},
    {CUPTI_ACTIVITY_KIND_MEMSET, {WORK(FILL, 4), FILL(BYTES, bytes, 8)}},
    {CUPTI_ACTIVITY_KIND_DEVICE,
     {DEVICE(KIND, kind, 4), DEVICE(ID, id, 4), DEVICE(NAME, name, 8), DEVICE(IS_CUDA_VISIBLE, isCudaVisible, 1),
      DEVICE(NUM_MULTIPROCESSORS, numMultiprocessors, 4), DEVICE(MAX_WARPS_PER_MULTIPROCESSOR, maxWarpsPerMultiprocessor, 4),
      DEVICE(MAX_BLOCKS_PER_MULTIPROCESSOR, maxBlocksPerMultiprocessor, 4),
      DEVICE(MAX_REGISTERS_PER_MULTIPROCESSOR, maxRegistersPerMultiprocessor, 4),
      DEVICE(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, maxSharedMemoryPerMultiprocessor, 4)}},
};

CUpti_ActivityRecordLayout* layouts[CUPTI_ACTIVITY_KIND_COUNT];

Source source_of(int kind, int id) {
  if (!sources.count(kind) || !sources.at(kind).count(id)) return {0, 0, 4};
  return sources.at(kind).at(id);
}

}  // namespace

void choose_fields(CUpti_ActivityKind kind, const CUpti_ActivityFieldSelection& selection) {
  if (layouts[kind]) return;
  auto* entries = new CUpti_ActivityFieldLayoutEntry[selection.numFields];
  size_t end = 0;
  for (size_t i = 0; i < selection.numFields; ++i) {
    size_t width = source_of(kind, selection.pFieldIds[i]).width, offset = (end + width - 1) / width * width;
    entries[i] = {sizeof *entries, selection.pFieldIds[i], offset, width, width};
    end = offset + width;
  }
  layouts[kind] = new CUpti_ActivityRecordLayout{sizeof(CUpti_ActivityRecordLayout), entries, selection.numFields, end};
}

void keep_chosen_fields(CUpti_Activity& record) {
  if (record.kind >= CUPTI_ACTIVITY_KIND_COUNT) return;
  const CUpti_ActivityRecordLayout& layout = *layouts[record.kind];
  char chosen[sizeof(CUpti_ActivityKernel9)] = {};
  for (auto* entry = layout.pEntries; entry < layout.pEntries + layout.numFields; ++entry) {
    Source source = source_of(record.kind, entry->fieldId);
    memcpy(chosen + entry->offset, reinterpret_cast<char*>(&record) + source.offset, source.size);
  }
  memcpy(&record, chosen, sizeof chosen);
}

CUpti_BufferCallbackCompleteInfo describe_layouts() {
  return {sizeof(CUpti_BufferCallbackCompleteInfo), 0, layouts, std::size(layouts)};
}
