#include "stacks.h"

#include <cstring>
#include <map>
#include <mutex>
#include <set>
#include <tuple>

#include "guest.h"

namespace dotnet {
namespace {

struct ByContent {
  bool operator()(const Frame& a, const Frame& b) const {
    return std::tie(a.line, a.texts) < std::tie(b.line, b.texts);
  }
};

struct Written {
  std::mutex mutex;
  std::set<Frame, ByContent> frames;
  std::map<std::vector<const Frame*>, uint32_t> stacks;
};

}  // namespace

InteropProfFrame split(const Frame& frame) {
  auto after = [](const char* text) { return text + strlen(text) + 1; };
  const char *type = frame.texts.c_str(), *method = after(type), *file = after(method);
  return {*type ? type : nullptr, method, file, after(file), frame.line};
}

Frame reason(const char* why) { return {'\0' + std::string(why) + '\0' + '\0', 0}; }

uint32_t stack_id(const InteropProfCollector& collector, const std::vector<Frame>& frames) {
  Written& written = collector::immortal<Written>();
  std::lock_guard lock(written.mutex);
  std::vector<const Frame*> key;
  for (const Frame& frame : frames) key.push_back(&*written.frames.insert(frame).first);
  uint32_t& id = written.stacks[key];
  if (id) return id;
  std::vector<InteropProfFrame> raw;
  for (const Frame& frame : frames) raw.push_back(split(frame));
  return id = collector.add_stack(raw.data(), raw.size());
}

}  // namespace dotnet
