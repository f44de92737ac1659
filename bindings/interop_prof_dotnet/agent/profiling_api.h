// Calls the CLR's profiling interfaces. The numbers are from the runtime's corprof.idl. A COM object is a pointer to
// a table of functions, and only a few of those matter, so they go by their place in it.
#pragma once

#include <atomic>
#include <cstdint>

namespace dotnet {

using Result = uint32_t;
constexpr Result kOk = 0;

enum Place {
  kQueryInterface = 0,
  kRelease = 2,
  // IClassFactory
  kCreateInstance = 3,
  // ICorProfilerThreadEnum
  kNext = 7,
  // ICorProfilerInfo10
  kGetThreadInfo = 12,
  kGetCurrentThreadId = 13,
  kGetFunctionInfo = 15,
  kDoStackSnapshot = 36,
  kGetGenerationBounds = 54,
  kGetRuntimeInformation = 67,
  kEnumThreads = 71,
  kSetEventMask2 = 82,
  kGetFunctionFromIp3 = 88,
  kGetNativeCodeStartAddresses = 90,
  kGetIlToNativeMapping3 = 91,
  kSuspendRuntime = 97,
  kResumeRuntime = 98,
  // ICorProfilerCallback11
  kInitialize = 3,
  kShutdown = 4,
  kModuleUnloadStarted = 15,
  kThreadDestroyed = 30,
  kThreadAssignedToOsThread = 31,
  kRuntimeSuspendStarted = 42,
  kRuntimeResumeStarted = 45,
  kRuntimeThreadSuspended = 47,
  kThreadNameChanged = 72,
  kGarbageCollectionStarted = 73,
  kInitializeForAttach = 80,
  kDynamicMethodUnloaded = 94,
  kLoadAsNotificationOnly = 97,
  kCallbackPlaces,
};

// The runtime's ICorProfilerInfo10. Null until it has loaded this library as a profiler.
inline std::atomic<void*> info{nullptr};

template <typename... Arguments>
Result call(void* object, Place place, Arguments... arguments) {
  void* function = (*static_cast<void***>(object))[place];
  return reinterpret_cast<Result (*)(void*, Arguments...)>(function)(object, arguments...);
}

}  // namespace dotnet
