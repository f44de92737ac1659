#pragma once

#include <cupti.h>

#include "command.h"

namespace collector::cuda {

// Of a stream that this call names. Its id is CUPTI's.
Stream stream_of(const CUpti_CallbackData& call, CUstream stream);

// Whether what is given to the stream goes into a graph instead.
bool is_captured(CUstream stream);
void note_capture();

}  // namespace collector::cuda
