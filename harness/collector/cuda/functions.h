// What each function of the driver and runtime APIs does, as far as a profile cares.
#pragma once

#include <cupti.h>

#include <string_view>

#include "contents.h"
#include "records.h"

namespace collector::cuda {

struct Details {
  uint64_t bytes = 0;
  uint64_t address = 0;
  unsigned expected = 0;  // timings to come
  Direction direction = Direction::unknown;  // where the function's name does not say
  HostBytes host{};
  uint64_t module = 0;  // what was loaded
  uint64_t handle = 0, parent = 0;  // what was made or released, and what it belongs to if that is no context
};

// What a replay must know of a function that a profile otherwise ignores.
enum class Effect { none, begins_capture, ends_capture, changes_memory };

struct Function {
  std::string_view name;
  Op op;
  // Reads the parameters. It is called only after success, when every pointer in them is good.
  Details (*read)(const void* parameters) = nullptr;
  Direction direction = Direction::unknown;
  Memory memory = Memory::unknown;
  Effect effect = Effect::none;
  Handle kind = Handle::none;
  Act act = Act::create;
};

// With room for the functions of later CUDA releases.
constexpr size_t kMostFunctions = 2048;

// A pattern also matches its _ptds and _ptsz twins, whose parameters are the same. One that ends in * is a prefix.
bool matches(std::string_view pattern, std::string_view name);

const Function& function_of(CUpti_CallbackDomain domain, CUpti_CallbackId id, const char* name);

}  // namespace collector::cuda
