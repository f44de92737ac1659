// Reads, writes, copies, fills and maps. In a direction, an image is an "A", as a CUDA array is.
#include <map>
#include <mutex>

#include "contents.h"
#include "opencl/commands.h"
#include "opencl/memory.h"

namespace collector::opencl {
namespace {

struct Transfer {
  Direction direction;
  uint64_t bytes;
  const void* memory = nullptr;  // the device's side: the target, unless that is the host
  uint64_t offset = 0;
  bool moves = true;
  HostBytes host{};
};

struct Mappings {
  std::mutex mutex;
  std::multimap<void*, Transfer> unmaps;
};

uint64_t volume(const size_t* region) { return region[0] * region[1] * region[2]; }

uint64_t image_bytes(cl_mem image, const size_t* region) {
  return volume(region) * info<size_t>(next->clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE);
}

Direction between(const void* to, const void* from) {
  if (is_shared_virtual(from)) return is_shared_virtual(to) ? Direction::DtoD : Direction::DtoH;
  return is_shared_virtual(to) ? Direction::HtoD : Direction::HtoH;
}

// An unmap names only an address, so the rest is kept from the map. A map for reading is not written back, and
// one that discards the region is not read.
Transfer mapped(void* address, uint64_t bytes, cl_map_flags flags) {
  std::lock_guard lock(immortal<Mappings>().mutex);
  immortal<Mappings>().unmaps.emplace(address, Transfer{Direction::HtoD, bytes, nullptr, 0, flags != CL_MAP_READ});
  return {Direction::DtoH, bytes, nullptr, 0, flags != CL_MAP_WRITE_INVALIDATE_REGION};
}

Transfer unmapped(void* address) {
  std::lock_guard lock(immortal<Mappings>().mutex);
  auto mapping = immortal<Mappings>().unmaps.extract(address);
  return mapping ? mapping.mapped() : Transfer{Direction::HtoD, 0};
}

// The call has the size that the program named, and the work what the device may have moved.
void describe(CallRecord& call, WorkRecord& work, Transfer transfer) {
  call.direction = work.direction = transfer.direction;
  call.bytes = transfer.bytes, call.address = uint64_t(transfer.memory);
  work.bytes = transfer.moves ? transfer.bytes : 0, work.buffer_offset = transfer.offset;
  if (call.op == Op::copy) notice_copy(call, transfer.offset, transfer.host);
}

// Each of these functions takes a queue first and an event last. `AT(N)` is its Nth argument, from 0.
template <typename Describe, typename... Arguments>
cl_int transfer(const char* name, Op op, Describe what, cl_int (*function)(Arguments...), Arguments... arguments) {
  std::tuple all(arguments...);
  cl_event*& event = std::get<sizeof...(Arguments) - 1>(all);
  return enqueue(
      Call(name, op), std::get<0>(all), event, [&](cl_event* out) { return event = out, std::apply(function, all); },
      [&](CallRecord& call, WorkRecord& work) { describe(call, work, what(all)); });
}

// These return an address, and take the place for a status after the event.
template <typename Bytes, typename... Arguments>
void* map(const char* name, Bytes bytes, void* (*function)(Arguments...), Arguments... arguments) {
  std::tuple all(arguments...);
  cl_event*& event = std::get<sizeof...(Arguments) - 2>(all);
  cl_int own_status = CL_SUCCESS, *&status = std::get<sizeof...(Arguments) - 1>(all);
  if (!status) status = &own_status;
  void* address = nullptr;
  enqueue(
      Call(name, Op::map), std::get<0>(all), event,
      [&](cl_event* out) { return event = out, address = std::apply(function, all), *status; },
      [&](CallRecord& call, WorkRecord& work) { describe(call, work, mapped(address, bytes(all), std::get<3>(all))); });
  return address;
}

}  // namespace

#define AT(position) std::get<position>(all)
#define TRANSFER(name, op, ...)                                                                          \
  layer.name = ANY_ARGUMENTS(name) {                                                                     \
    return transfer(#name, Op::op, [](auto& all) { return Transfer{__VA_ARGS__}; }, next->name, arguments...); \
  }
#define MAP(name, bytes) \
  layer.name = ANY_ARGUMENTS(name) { return map(#name, [](auto& all) { return bytes; }, next->name, arguments...); }

void intercept_transfers(Functions& layer) {
  TRANSFER(clEnqueueReadBuffer, copy, Direction::DtoH, AT(4), AT(1), AT(3), true, {AT(5), bool(AT(2))});
  TRANSFER(clEnqueueWriteBuffer, copy, Direction::HtoD, AT(4), AT(1), AT(3), true, {AT(5)});
  TRANSFER(clEnqueueCopyBuffer, copy, Direction::DtoD, AT(5), AT(2), AT(4));
  TRANSFER(clEnqueueReadBufferRect, copy, Direction::DtoH, volume(AT(5)), AT(1));
  TRANSFER(clEnqueueWriteBufferRect, copy, Direction::HtoD, volume(AT(5)), AT(1));
  TRANSFER(clEnqueueCopyBufferRect, copy, Direction::DtoD, volume(AT(5)), AT(2));
  TRANSFER(clEnqueueReadImage, copy, Direction::AtoH, image_bytes(AT(1), AT(4)), AT(1));
  TRANSFER(clEnqueueWriteImage, copy, Direction::HtoA, image_bytes(AT(1), AT(4)), AT(1));
  TRANSFER(clEnqueueCopyImage, copy, Direction::AtoA, image_bytes(AT(1), AT(5)), AT(2));
  TRANSFER(clEnqueueCopyImageToBuffer, copy, Direction::AtoD, image_bytes(AT(1), AT(4)), AT(2), AT(5));
  TRANSFER(clEnqueueCopyBufferToImage, copy, Direction::DtoA, image_bytes(AT(2), AT(5)), AT(2));
  TRANSFER(clEnqueueSVMMemcpy, copy, between(AT(2), AT(3)), AT(4), is_shared_virtual(AT(2)) ? AT(2) : AT(3));
  TRANSFER(clEnqueueFillBuffer, memset, Direction::unknown, AT(5), AT(1), AT(4));
  TRANSFER(clEnqueueFillImage, memset, Direction::unknown, image_bytes(AT(1), AT(4)), AT(1));
  TRANSFER(clEnqueueSVMMemFill, memset, Direction::unknown, AT(4), AT(1));
  MAP(clEnqueueMapBuffer, AT(5));
  MAP(clEnqueueMapImage, image_bytes(AT(1), AT(5)));
  TRANSFER(clEnqueueSVMMap, map, mapped(AT(3), AT(4), AT(2)));
  TRANSFER(clEnqueueUnmapMemObject, map, unmapped(AT(2)));
  TRANSFER(clEnqueueSVMUnmap, map, unmapped(AT(1)));
}

}  // namespace collector::opencl
