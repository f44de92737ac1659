// Samples .NET threads. The runtime lets a profiler walk another thread only while all of them are suspended, as for
// a collection, and only from a thread that has never run managed code.
#pragma once

#include "agent.h"

namespace dotnet {

// Only the first call does anything.
void start_sampling(const InteropProfCollector& collector);

// The managed part must be loaded.
void start_naming_samples();

}  // namespace dotnet
