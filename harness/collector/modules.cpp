#include "modules.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <cstdio>
#include <functional>
#include <mutex>
#include <unordered_map>

#include "agents.h"
#include "guest.h"
#include "settings.h"

namespace collector {
namespace {

constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

// Nothing is removed, since drivers use the addresses of released handles again.
struct Handles {
  std::mutex mutex;
  std::unordered_map<const void*, uint64_t> modules;
};

// Goes up when a handle comes to mean other code, which makes every thread look its kernels up again.
std::atomic<uint64_t> reuses{1};

__attribute__((constructor)) void forget_after_fork() {
  pthread_atfork(nullptr, nullptr, [] { new (&immortal<Handles>().mutex) std::mutex(); });
}

}  // namespace

uint64_t digest(std::string_view bytes, uint64_t earlier) {
  return (std::hash<std::string_view>()(bytes) + earlier * kGoldenRatio) | 1;
}

void set_module(const void* handle, uint64_t module) {
  std::lock_guard lock(immortal<Handles>().mutex);
  auto [entry, is_new] = immortal<Handles>().modules.try_emplace(handle, module);
  if (!is_new && entry->second != module) entry->second = module, ++reuses;
}

void forget_modules() {
  std::lock_guard lock(immortal<Handles>().mutex);
  immortal<Handles>().modules.clear();
}

uint64_t module_of(const void* handle) {
  std::lock_guard lock(immortal<Handles>().mutex);
  auto entry = immortal<Handles>().modules.find(handle);
  return entry == immortal<Handles>().modules.end() ? 0 : entry->second;
}

uint32_t kernel_text(Writer& writer, std::string_view name, const void* handle) {
  bool is_new = false;
  uint64_t salt = (uintptr_t(handle) + (reuses.load(std::memory_order_relaxed) << 48)) * kGoldenRatio;
  KernelRecord record{};
  record.name = writer.text(name, salt ^ salt >> 32, &is_new);
  if (is_new && (record.module = module_of(handle))) writer.append(record);
  return record.name;
}

// Another thread may be writing the same bytes to the same file.
std::string keep_file(uint64_t id, std::string_view bytes) {
  char name[32];
  snprintf(name, sizeof name, "/code-%016lx", id);
  std::string path = folder_path() + std::string(name);
  int file = within_file_size_limit(bytes.size()) ? open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666) : -1;
  if (file < 0) return {};
  bool is_whole = lseek(file, 0, SEEK_END) == off_t(bytes.size()) || pwrite(file, bytes.data(), bytes.size(), 0) == ssize_t(bytes.size());
  close(file);
  return is_whole ? path : "";
}

void keep_module_source(uint64_t id, std::string_view text) {
  if (settings().capture_arguments && Writer::get()) keep_file(id, text);
}

void record_module_source(Api api, uint64_t module, uint64_t id) {
  SourceRecord record{};
  record.api = api, record.module = module, record.id = id;
  if (Writer* writer = Writer::get(); writer && settings().capture_arguments) writer->append(record);
}

void record_build(const CallRecord& call, uint64_t module, uint64_t device) {
  BuildRecord record{};
  record.start = call.start, record.end = now(), record.module = module, record.device = device;
  record.thread = call.thread, record.function = call.function, record.api = call.api;
  record.stack = call.stack ? call.stack : current_stack();
  if (Writer* writer = Writer::get()) writer->append(record);
}

}  // namespace collector
