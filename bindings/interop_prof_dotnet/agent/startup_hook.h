// Loads an assembly as a start-up hook, with no variable that an older runtime could trip over.
//
// From .NET 8 on, the runtime's diagnostic port takes a hook at any time, so this process asks its own. A runtime that
// is still starting runs the hook before Main. One that has started runs it at once, which is the only way into a
// self-contained single-file program: its hostfxr is linked in, and exports nothing.
#pragma once

#include <string>

namespace dotnet {

// Returns once the runtime has answered. False if it has no diagnostic port.
bool run_startup_hook(const std::string& assembly);

}  // namespace dotnet
