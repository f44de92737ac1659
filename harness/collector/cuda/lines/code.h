// Keeps cubins and sources in the spool, from which interop_prof/runfile/kernel_lines/ works out the line of each sample.
#pragma once

#include <string>
#include <string_view>

namespace collector::cuda::lines {

void keep_cubin(uint64_t crc, std::string_view cubin);

// `name` is the one by which a cubin's table of lines knows it.
void keep_source(std::string_view name, std::string_view text);

}  // namespace collector::cuda::lines
