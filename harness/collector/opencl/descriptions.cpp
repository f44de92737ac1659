// What each function asks for. Its types say which queue, wait list and event it has, and a row says the rest.
#include <cstring>

#include "command.h"
#include "opencl/call.h"
#include "opencl/queues.h"
#include "settings.h"

namespace collector::opencl {
namespace {

Functions inner;

Stream stream_of(cl_command_queue handle) {
  Queue queue = queue_of(handle);
  if (!queue.driver) queue = queue_in_use(handle);
  return {queue.id, queue.context, queue.in_order ? Ordering::in_order : Ordering::out_of_order};
}

// A list of events follows its length.
template <typename... Arguments>
void add_order(Command& command, Arguments... arguments) {
  uint64_t previous = 0;
  auto add = [&](auto argument) {
    if constexpr (std::is_same_v<decltype(argument), const cl_event*>)
      for (uint64_t i = 0; argument && i < previous; ++i) command.awaits(argument[i]);
    if constexpr (std::is_same_v<decltype(argument), cl_event*>) command.gives(argument ? *argument : nullptr);
    previous = Parameters::word(argument);
  };
  (add(arguments), ...);
}

// A launch's record of work has its queue. Most launches have no more to say, and must stay cheap.
bool has_more_to_say(Command& command) {
  return command->op != Op::launch || command->event || *command->awaited || settings().capture_arguments;
}

template <auto Member, typename Describe, typename First, typename... Rest>
auto described(Describe describe, First first, Rest... rest) {
  Watch* own = watch;
  auto finish = [&](auto result) {
    if (own && own->finished.end && !own->finished.status) quietly([&] {
      Command command(own->finished);
      add_order(command, first, rest...);
      if (!has_more_to_say(command)) return;
      if constexpr (std::is_same_v<First, cl_command_queue>) command.on(stream_of(first));
      describe(command, std::tuple(first, rest...), result);
    });
    return result;
  };
  if constexpr (std::is_void_v<decltype((inner.*Member)(first, rest...))>) (inner.*Member)(first, rest...), finish(0);
  else return finish((inner.*Member)(first, rest...));
}

Blocks blocking(cl_bool flag) { return flag ? Blocks::yes : Blocks::no; }

End rectangle(const void* memory, const size_t* origin, size_t pitch, size_t slice_pitch) {
  return {uint64_t(memory), 0, {origin[0], origin[1], origin[2]}, pitch, slice_pitch};
}
End host(const void* memory, size_t pitch, size_t slice_pitch) { return {uint64_t(memory), 0, {}, pitch, slice_pitch}; }
size_t pixel(cl_mem image) { return info<size_t>(next->clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE); }
End pixels(cl_mem image, const size_t* origin) { return {uint64_t(image), 0, {origin[0] * pixel(image), origin[1], origin[2]}}; }
Extent extent(const size_t* region, cl_mem image = nullptr) { return {region[0] * (image ? pixel(image) : 1), region[1], region[2]}; }

// Writes the command for all but the last, and leaves it ready for that one.
template <typename Memory>
Command& each_of(Command& command, cl_uint count, const Memory* list) {
  for (cl_uint i = 0; list && i + 1 < count; ++i) command.to(list[i]).write();
  return list && count ? command.to(list[count - 1]) : command;
}

Command& map_flags(Command& command, cl_map_flags flags) {
  return command.flags("flags", flags, {{CL_MAP_READ, "read"}, {CL_MAP_WRITE, "write"}, {CL_MAP_WRITE_INVALIDATE_REGION, "invalidate"}});
}

Command& declare(Command& command, const void* memory, cl_mem_flags flags) {
  return command.is(Verb::declare).to(memory).flags("flags", flags & ~cl_mem_flags(CL_MEM_READ_WRITE),
      {{CL_MEM_WRITE_ONLY, "write-only"}, {CL_MEM_READ_ONLY, "read-only"}, {CL_MEM_USE_HOST_PTR, "use-host-ptr"},
       {CL_MEM_ALLOC_HOST_PTR, "alloc-host-ptr"}, {CL_MEM_COPY_HOST_PTR, "copy-host-ptr"}, {CL_MEM_HOST_WRITE_ONLY, "host-write-only"},
       {CL_MEM_HOST_READ_ONLY, "host-read-only"}, {CL_MEM_HOST_NO_ACCESS, "host-no-access"},
       {CL_MEM_SVM_FINE_GRAIN_BUFFER, "fine-grain"}, {CL_MEM_SVM_ATOMICS, "atomics"}});
}

Command& declare_part(Command& command, cl_mem part, cl_mem whole, cl_mem_flags flags, const void* region) {
  auto [origin, size] = *static_cast<const cl_buffer_region*>(region);
  command->bytes = size;
  return declare(command, part, flags).from(whole, origin);
}

Command& declare_image(Command& command, cl_mem image, cl_mem_flags flags, const cl_image_format* format) {
  auto size = [&](cl_image_info axis) { return int64_t(info<size_t>(next->clGetImageInfo, image, axis)); };
  declare(command, image, flags).from(info<cl_mem>(next->clGetMemObjectInfo, image, CL_MEM_ASSOCIATED_MEMOBJECT));
  command.numbers("size", {size(CL_IMAGE_WIDTH), size(CL_IMAGE_HEIGHT), size(CL_IMAGE_DEPTH) + size(CL_IMAGE_ARRAY_SIZE)});
  return command.numbers("format", {format->image_channel_data_type, format->image_channel_order});
}

Command& declare_sampler(Command& command, cl_sampler sampler) {
  auto setting = [&](cl_sampler_info what) { return info<cl_uint>(next->clGetSamplerInfo, sampler, what); };
  declare(command, sampler, 0).word("kind", "sampler").numbers("addressing", {setting(CL_SAMPLER_ADDRESSING_MODE) - CL_ADDRESS_NONE});
  command.numbers("filter", {setting(CL_SAMPLER_FILTER_MODE) - CL_FILTER_NEAREST});
  return command.flags("flags", setting(CL_SAMPLER_NORMALIZED_COORDS), {{CL_TRUE, "normalized"}});
}

Command& declare_queue(Command& command, cl_command_queue queue, cl_command_queue_properties flags) {
  return command.is(Verb::stream).on(stream_of(queue)).flags("flags", flags,
      {{CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, "out-of-order"}, {CL_QUEUE_PROFILING_ENABLE, "profiling"}, {CL_QUEUE_ON_DEVICE, "on-device"}});
}

cl_command_queue_properties flags_in(const cl_queue_properties* list) {
  for (; list && *list; list += 2)
    if (*list == CL_QUEUE_PROPERTIES) return list[1];
  return 0;
}

bool says_complete(cl_event_info what, const void* value) {
  cl_int status = CL_QUEUED;
  if (what == CL_EVENT_COMMAND_EXECUTION_STATUS && value) memcpy(&status, value, sizeof status);
  return status == CL_COMPLETE;
}

}  // namespace

// `AT(N)` is the function's Nth argument, from 0, `made` its result, and `c` its command.
#define AT(position) std::get<position>(all)
#define ROW_IF(name, condition, ...)                                                       \
  layer.name = ANY_ARGUMENTS(name) {                                                       \
    auto describe = [](Command& c, [[maybe_unused]] auto all, [[maybe_unused]] auto made) { \
      if (condition) (__VA_ARGS__).write();                                                \
    };                                                                                     \
    return described<&Functions::name>(describe, arguments...);                            \
  }
#define ROW(name, ...) ROW_IF(name, true, __VA_ARGS__)

void describe_commands(Functions& layer) {
  inner = layer;
  ROW(clEnqueueNDRangeKernel, c);
  ROW(clEnqueueTask, c);
  ROW(clEnqueueNativeKernel, c);
  ROW(clEnqueueMigrateMemObjects, each_of(c.flags("flags", AT(3), {{1, "host"}, {2, "content-undefined"}}), AT(1), AT(2)));
  ROW(clEnqueueSVMMigrateMem, each_of(c, AT(1), AT(2)));

  ROW(clEnqueueReadBuffer, c.from(AT(1), AT(3)).to(AT(5)).blocks(blocking(AT(2))));
  ROW(clEnqueueWriteBuffer, c.from(AT(5)).to(AT(1), AT(3)).blocks(blocking(AT(2))));
  ROW(clEnqueueCopyBuffer, c.from(AT(1), AT(3)).to(AT(2), AT(4)));
  ROW(clEnqueueSVMMemcpy, c.from(AT(3)).to(AT(2)).blocks(blocking(AT(1))));
  ROW(clEnqueueReadBufferRect,
      c.box(rectangle(AT(1), AT(3), AT(6), AT(7)), rectangle(AT(10), AT(4), AT(8), AT(9)), extent(AT(5))).blocks(blocking(AT(2))));
  ROW(clEnqueueWriteBufferRect,
      c.box(rectangle(AT(10), AT(4), AT(8), AT(9)), rectangle(AT(1), AT(3), AT(6), AT(7)), extent(AT(5))).blocks(blocking(AT(2))));
  ROW(clEnqueueCopyBufferRect, c.box(rectangle(AT(1), AT(3), AT(6), AT(7)), rectangle(AT(2), AT(4), AT(8), AT(9)), extent(AT(5))));
  ROW(clEnqueueReadImage, c.box(pixels(AT(1), AT(3)), host(AT(7), AT(5), AT(6)), extent(AT(4), AT(1))).blocks(blocking(AT(2))));
  ROW(clEnqueueWriteImage, c.box(host(AT(7), AT(5), AT(6)), pixels(AT(1), AT(3)), extent(AT(4), AT(1))).blocks(blocking(AT(2))));
  ROW(clEnqueueCopyImage, c.box(pixels(AT(1), AT(3)), pixels(AT(2), AT(4)), extent(AT(5), AT(1))));
  ROW(clEnqueueCopyImageToBuffer, c.box(pixels(AT(1), AT(3)), {uint64_t(AT(2)), AT(5)}, extent(AT(4), AT(1))));
  ROW(clEnqueueCopyBufferToImage, c.box({uint64_t(AT(1)), AT(3)}, pixels(AT(2), AT(4)), extent(AT(5), AT(2))));
  ROW(clEnqueueFillBuffer, c.to(AT(1), AT(4)).value(AT(2), AT(3)));
  ROW(clEnqueueSVMMemFill, c.to(AT(1)).value(AT(2), AT(3)));
  // A colour has four channels of four bytes, but that of a depth image has only one.
  ROW(clEnqueueFillImage, c.box({}, pixels(AT(1), AT(3)), extent(AT(4), AT(1))).value(AT(2),
      info<cl_image_format>(next->clGetImageInfo, AT(1), CL_IMAGE_FORMAT).image_channel_order == CL_DEPTH ? 4 : 16));

  // A map's target, and the source of its unmap, is the address that the host was given.
  ROW(clEnqueueMapBuffer, map_flags(c, AT(3)).from(AT(1), AT(4)).to(made).blocks(blocking(AT(2))));
  ROW(clEnqueueMapImage, map_flags(c, AT(3)).box(pixels(AT(1), AT(4)), {uint64_t(made)}, extent(AT(5), AT(1))).blocks(blocking(AT(2))));
  ROW(clEnqueueSVMMap, map_flags(c, AT(2)).from(AT(3)).to(AT(3)).blocks(blocking(AT(1))));
  ROW(clEnqueueUnmapMemObject, c.from(AT(2)).to(AT(1)));
  ROW(clEnqueueSVMUnmap, c.from(AT(1)).to(AT(1)));

  ROW(clCreateBuffer, declare(c, made, AT(1)));
  ROW(clCreateBufferWithProperties, declare(c, made, AT(2)));
  ROW(clCreateSubBuffer, declare_part(c, made, AT(0), AT(1), AT(3)));
  ROW(clCreateImage, declare_image(c, made, AT(1), AT(2)));
  ROW(clCreateImage2D, declare_image(c, made, AT(1), AT(2)));
  ROW(clCreateImage3D, declare_image(c, made, AT(1), AT(2)));
  ROW(clCreateImageWithProperties, declare_image(c, made, AT(2), AT(3)));
  ROW(clCreateSampler, declare_sampler(c, made));
  ROW(clCreateSamplerWithProperties, declare_sampler(c, made));
  ROW(clSVMAlloc, declare(c, made, AT(1)));
  ROW(clSVMFree, c.to(AT(1)));
  ROW(clEnqueueSVMFree, each_of(c, AT(1), AT(2)));

  ROW(clCreateCommandQueue, declare_queue(c, made, AT(2)));
  ROW(clCreateCommandQueueWithProperties, declare_queue(c, made, flags_in(AT(2))));
  ROW(clEnqueueMarker, c.is(Verb::mark));
  ROW(clEnqueueMarkerWithWaitList, c.is(Verb::mark));
  ROW(clEnqueueBarrier, c.is(Verb::barrier));
  ROW(clEnqueueBarrierWithWaitList, c.is(Verb::barrier));
  ROW(clEnqueueWaitForEvents, c.is(Verb::wait));
  ROW(clFinish, c.is(Verb::synchronise));
  ROW(clWaitForEvents, c.is(Verb::synchronise));
  ROW_IF(clGetEventInfo, says_complete(AT(1), AT(3)), c.is(Verb::observe).awaits(AT(0)));
  ROW(clGetEventProfilingInfo, c.is(Verb::observe).awaits(AT(0)));
  ROW_IF(clSetEventCallback, AT(1) == CL_COMPLETE, c.is(Verb::callback).awaits(AT(0)));
  ROW(clCreateUserEvent, c.is(Verb::gate).gives(made));
  ROW(clSetUserEventStatus, c.is(Verb::open).gives(AT(0)));
}

}  // namespace collector::opencl
