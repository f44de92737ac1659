// Has Activities.cs listen before a program's first Activity. A program that never loads their library runs none of it.
#pragma once

#include <cstdint>

namespace dotnet {

// The runtime calls this on the thread that is loading the module, where no managed code may run. So a thread of ours
// subscribes to the AssemblyLoad event, which the runtime then raises on the loading thread.
void notice_module(uintptr_t module);

}  // namespace dotnet
