#include "thread_names.h"

#include <map>
#include <mutex>
#include <string>

#include "guest.h"

namespace dotnet {
namespace {

struct Unreported {
  std::mutex mutex;
  std::map<uintptr_t, std::u16string> names;
};

// An unpaired surrogate becomes U+FFFD.
std::string to_utf8(std::u16string_view wide) {
  std::string text;
  for (size_t at = 0; at < wide.size();) {
    char32_t point = wide[at++];
    if (point >> 10 == 0x36 && at < wide.size() && wide[at] >> 10 == 0x37) point = (point - 0xd7c0) << 10 | (wide[at++] & 0x3ff);
    if (point >> 11 == 0x1b) point = 0xfffd;
    int more = (point > 0x7f) + (point > 0x7ff) + (point > 0xffff);
    text += char(more ? 0xff80 >> more | point >> 6 * more : point);
    while (more--) text += char(0x80 | (point >> 6 * more & 0x3f));
  }
  return text;
}

}  // namespace

void keep_thread_name(uintptr_t thread, std::u16string_view name) {
  auto& unreported = collector::immortal<Unreported>();
  std::lock_guard lock(unreported.mutex);
  if (name.empty()) unreported.names.erase(thread);
  else unreported.names[thread] = name;
}

void report_thread_name(const InteropProfCollector& collector, uintptr_t thread, uint32_t id) {
  auto& unreported = collector::immortal<Unreported>();
  std::unique_lock lock(unreported.mutex);
  auto found = unreported.names.extract(thread);
  lock.unlock();
  if (found) collector.name_thread(id, to_utf8(found.mapped()).c_str());
}

}  // namespace dotnet
