#include "cuda/untraced.h"

#include <cstdlib>
#include <cstring>

#include "cuda/libraries.h"
#include "guest.h"
#include "identity.h"
#include "writer.h"

namespace collector::cuda {

void notice_untraced_driver() {
  static std::atomic<bool> said{false};
  const char* injection = getenv("CUDA_INJECTION64_PATH");
  if (said || driver.cuDriverGetVersion || (injection && strstr(injection, "interop_prof"))) return;
  for (const char* name : {"libcuda.so.1", "libcuda.so", "libnvcuda.so", "nvcuda"})
    if (is_loaded(name) && open_spool() && !said.exchange(true)) record_event(Event::cuda_injection_unset);
}

__attribute__((constructor, destructor)) static void notice() { quietly(notice_untraced_driver); }

}  // namespace collector::cuda
