#pragma once

namespace collector::cuda {

// Records it if the driver is in the process and will never call us, because CUDA_INJECTION64_PATH was
// changed. Called as the collector loads, at each dlopen, and at exit.
void notice_untraced_driver();

}  // namespace collector::cuda
