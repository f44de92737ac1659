#pragma once

#include "records.h"

namespace collector {

// Fills in who this process is.
void identify(ProcessRecord& process);

}  // namespace collector
