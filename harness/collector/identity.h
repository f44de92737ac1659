#pragma once

#include <string_view>

#include "records.h"

namespace collector {

// Whether a shared library with this file name is in the process.
bool is_loaded(std::string_view library);

// Fills in who this process is.
void identify(ProcessRecord& process);

// Of the managed runtime that is loaded, or "native".
std::string_view runtime_name();

}  // namespace collector
