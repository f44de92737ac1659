// How the double defines an API function: with CUPTI's callbacks around its body.
#pragma once

#include "double.h"

#define TRACED(domain, id, name, kernel, parameters, ...)            \
  auto passed = parameters;                                          \
  Traced traced(domain, id, #name, &passed, kernel);                 \
  return traced.returning([&]() -> CUresult { __VA_ARGS__; }())

#define LIST(...) __VA_ARGS__
#define DRIVER_LAUNCH(name, kernel, signature, arguments, ...)                                       \
  extern "C" CUresult name signature {                                                               \
    TRACED(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_##name, name, kernel,                 \
           (name##_params{LIST arguments}), __VA_ARGS__);                                            \
  }
#define DRIVER(name, signature, arguments, ...) DRIVER_LAUNCH(name, nullptr, signature, arguments, __VA_ARGS__)
#define DRIVER_WITHOUT_PARAMETERS(name, ...)                                                          \
  extern "C" CUresult name() {                                                                       \
    TRACED(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_##name, name, nullptr, 0, __VA_ARGS__); \
  }

#define REQUIRE(condition) \
  if (!(condition)) return CUDA_ERROR_INVALID_VALUE

// Stores a result, as most functions do.
template <typename Out, typename Value>
CUresult give(Out* out, Value value) {
  REQUIRE(out);
  *out = (Out)value;
  return CUDA_SUCCESS;
}
