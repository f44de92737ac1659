// Gives each distinct stack one id, whichever thread or version of the code it comes from.
#pragma once

#include <string>
#include <vector>

#include "agent.h"

namespace dotnet {

struct Frame {
  std::string texts;  // type, method, file and detail, with NUL between them
  int32_t line;
};

constexpr char kTooDeep[] = "deeper frames are left out";

// The only frame of a stack that could not be walked.
Frame reason(const char* why);

// The result points into the frame.
InteropProfFrame split(const Frame& frame);

uint32_t stack_id(const InteropProfCollector& collector, const std::vector<Frame>& frames);

}  // namespace dotnet
