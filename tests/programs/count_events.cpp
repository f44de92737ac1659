// An OpenCL layer to put under the collector's. It prints how many references to events were taken,
// and how many of them are still held at exit.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <atomic>
#include <cstdio>

static void *const *below, *table[149];
static std::atomic<long> taken, released;

// Counts the calls whose last argument is not null: an enqueue's place for an event, or the event itself.
template <int Slot, std::atomic<long>& Count, typename... Arguments>
static void count(cl_int (*)(Arguments...)) {
  table[Slot] = (void*)+[](Arguments... arguments) {
    bool last;
    ((last = arguments), ...);
    Count += last;
    return ((cl_int(*)(Arguments...))below[Slot])(arguments...);
  };
}

extern "C" cl_int clGetLayerInfo(cl_uint, size_t, cl_uint* version, size_t*) { return *version = 100, CL_SUCCESS; }

extern "C" cl_int clInitLayer(cl_uint, void* const* target, cl_uint* slots, void* const** ours) {
  below = target, *slots = 149, *ours = table;
  count<43, taken>(decltype(&clRetainEvent){});
  count<44, released>(decltype(&clReleaseEvent){});
  count<48, taken>(decltype(&clEnqueueReadBuffer){});
  count<59, taken>(decltype(&clEnqueueNDRangeKernel){});
  return CL_SUCCESS;
}

__attribute__((destructor)) static void print() { printf("%ld %ld\n", taken.load(), taken - released); }
