#pragma once

#include <cupti.h>

#include "command.h"

namespace collector::cuda {

// For a call of the driver that has just succeeded. `call` may be that of the runtime call around it.
void record_command(CallRecord& call, CUpti_CallbackId id, const CUpti_CallbackData& data, Op op);

// CUDA_MEMCPY2D, CUDA_MEMCPY3D and CUDA_MEMCPY3D_PEER name their fields alike.
template <typename Copy>
Command& describe_box(Command& command, const Copy& c, uint64_t depth = 1, End source = {}, End target = {}) {
  auto fill = [](End& end, CUmemorytype type, const void* host, CUdeviceptr device, CUarray array, size_t x, size_t y, size_t pitch) {
    end.memory = type == CU_MEMORYTYPE_HOST ? uint64_t(host) : type == CU_MEMORYTYPE_ARRAY ? uint64_t(array) : device;
    end.origin[0] = x, end.origin[1] = y, end.pitch = pitch;
    if (type == CU_MEMORYTYPE_ARRAY) end.pitch = end.slice_pitch = 0;
  };
  fill(source, c.srcMemoryType, c.srcHost, c.srcDevice, c.srcArray, c.srcXInBytes, c.srcY, c.srcPitch);
  fill(target, c.dstMemoryType, c.dstHost, c.dstDevice, c.dstArray, c.dstXInBytes, c.dstY, c.dstPitch);
  return command.box(source, target, {c.WidthInBytes, c.Height, depth});
}

template <typename Copy>
Command& describe_volume(Command& command, const Copy& c) {
  return describe_box(command, c, c.Depth, {0, 0, {0, 0, c.srcZ}, 0, c.srcPitch * c.srcHeight},
                      {0, 0, {0, 0, c.dstZ}, 0, c.dstPitch * c.dstHeight});
}

// `width` counts values of `size` bytes.
Command& describe_fill(Command& command, CUdeviceptr target, uint32_t value, size_t size, size_t width, size_t height = 1,
                       size_t pitch = 0);

}  // namespace collector::cuda
