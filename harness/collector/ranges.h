// Records ranges, for NVTX and for the agents. agent.h describes the arguments.
#pragma once

#include <string_view>

#include "records.h"

namespace collector {

// Each returns the range's id. A mark is a range of no length.
uint64_t open_range(std::string_view name, const char* domain, Reach reach = Reach::thread);
uint64_t add_mark(std::string_view name, const char* domain);

void close_range(uint64_t id);
void enter_range(uint64_t id);
void leave_range(uint64_t id);

}  // namespace collector
