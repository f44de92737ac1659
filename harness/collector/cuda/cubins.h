// What a module's machine code shows that no call or record does: managed variables, and the kernels that
// launch work from the device. CUPTI reports nothing of that work.
#pragma once

#include <string_view>

namespace collector::cuda {

void examine_module(std::string_view cubin);

// Told of each kernel that ran. It records an event the first time that such a kernel does.
void notice_kernel(const char* symbol);

}  // namespace collector::cuda
