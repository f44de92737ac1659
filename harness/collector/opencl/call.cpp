#include "opencl/call.h"

#include "modules.h"

namespace collector::opencl {

Call::Call(const char* function, Op op, std::string_view kernel, cl_program program) {
  static std::atomic<uint32_t> last_correlation{0};
  quietly([&] {
    Writer* writer = open_spool() ? Writer::get() : nullptr;
    if (!writer) return;
    CallRecord call{};
    call.api = Api::opencl;
    call.statuses = Statuses::opencl;
    call.op = op;
    call.correlation = ++last_correlation;
    call.function = writer->text(function);
    call.kernel = program ? kernel_text(*writer, kernel, program) : writer->text(kernel);
    if (CallRecord* written = begin_call(*writer, call)) record_ = written;
  });
}

Call::~Call() {
  if (*this) quietly([&] { end_call(*Writer::existing(), *record_); });
}

}  // namespace collector::opencl
