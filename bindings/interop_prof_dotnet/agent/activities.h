// Has Activities.cs listen before a program's first Activity.
#pragma once

namespace dotnet {

struct RangeFunctions;
using AwaitLibrary = void(const RangeFunctions* functions, const char* sources);

// Call it once the managed part is loaded, on a thread that may run managed code.
void await_activities(AwaitLibrary* await_library);

}  // namespace dotnet
