// The parameters of the driver's launch functions, in one form.
#pragma once

#include <cupti.h>

namespace collector::cuda {

struct Launch {
  CUfunction function;  // or a CUkernel
  CUstream stream;
  unsigned grid[3], block[3], shared;
  void** pointers;
  void** extra;
  bool is_old_style;  // cuLaunch or cuLaunchGrid: earlier calls set its block, shared memory and arguments
};

Launch read_launch(const CUpti_CallbackData& call);

void set_block_shape(CUfunction function, unsigned x, unsigned y, unsigned z);
void set_shared_size(CUfunction function, unsigned bytes);

}  // namespace collector::cuda
