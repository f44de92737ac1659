// Records blocks of code in a Python process that loaded the collector itself. Each is a capture range.
#pragma once

namespace collector {

// If so, the program's own ProfilerStart and ProfilerStop change nothing.
bool records_blocks();

}  // namespace collector
