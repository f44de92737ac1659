// The fields of CUPTI's records that we read, and where they lie. A recent CUPTI can write these alone, which
// makes a launch cheaper. Earlier releases write whole structures.
#pragma once

#include <cupti.h>

#include <array>
#include <cstring>
#include <optional>
#include <vector>

namespace collector::cuda {

enum class Field {
  kind, start, end, correlation, device, context, stream, graph, name, bytes,
  grid_x, grid_y, grid_z, block_x, block_y, block_z, registers, static_shared, dynamic_shared, local_memory,
  direction, source, target, address, cause,
  visible, multiprocessors, most_warps, most_blocks, most_registers, most_shared,
  count
};

constexpr CUpti_ActivityKind kKinds[] = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                                         CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET,
                                         CUPTI_ACTIVITY_KIND_DEVICE, CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER};

// CUPTI's numbers for the fields of one of those kinds.
std::vector<int> field_ids(CUpti_ActivityKind kind);

struct Place {
  uint16_t offset, size;
};
using Layout = std::array<Place, size_t(Field::count)>;

// One record. A field that its kind lacks reads as 0.
struct Activity {
  const CUpti_Activity& record;
  const Layout& layout;

  uint64_t operator[](Field field) const {
    Place place = layout[size_t(field)];
    return place.size == 8 ? read<uint64_t>(place) : place.size == 4 ? read<uint32_t>(place)
           : place.size == 2 ? read<uint16_t>(place) : place.size == 1 ? read<uint8_t>(place) : 0;
  }
  template <typename Number>
  uint64_t read(Place place) const {
    Number value;
    memcpy(&value, reinterpret_cast<const char*>(&record) + place.offset, sizeof value);
    return value;
  }
  const char* name() const { return reinterpret_cast<const char*>((*this)[Field::name]); }
};

class Layouts {
 public:
  // Of whole structures.
  Layouts();
  // Of the chosen fields, as CUPTI describes them with each buffer.
  explicit Layouts(const CUpti_BufferCallbackCompleteInfo& buffer);

  // Nothing for a kind that we did not ask for.
  std::optional<Activity> read(const CUpti_Activity& record) const;

 private:
  std::optional<Layout> layouts_[std::size(kKinds)];
};

}  // namespace collector::cuda
