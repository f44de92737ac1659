#include "cuda/lines/code.h"

#include "modules.h"
#include "writer.h"

namespace collector::cuda::lines {
namespace {

void keep(uint64_t id, std::string_view name, std::string_view bytes) {
  Writer* writer = Writer::get();
  if (!writer || keep_file(id, bytes).empty()) return;
  CodeRecord record{};
  record.time = now(), record.id = id, record.name = name.empty() ? 0 : writer->text(name);
  writer->append(record);
}

}  // namespace

void keep_cubin(uint64_t crc, std::string_view cubin) { keep(crc, {}, cubin); }

void keep_source(std::string_view name, std::string_view text) { keep(digest(text), name, text); }

}  // namespace collector::cuda::lines
