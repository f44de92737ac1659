// Reading a buffer takes about as long as copying it, so only a few copies are compared: an upload, with the
// copy of the same device memory that came before it.
#include "contents.h"

#include <sys/uio.h>
#include <unistd.h>

#include <mutex>
#include <utility>

#include "guest.h"
#include "modules.h"

namespace collector {
namespace {

constexpr uint64_t kLeastBytes = 64 * 1024, kBytesPerNanosecond = 4;
// Comparing takes at most this long, and one part in so many of the run.
constexpr uint64_t kAllowance = 2 * kMillisecond, kOneIn = 250;
// Memory that is copied only a few times is not worth reading.
constexpr unsigned kCopiesLeftAlone = 3;

struct Region {
  uint64_t address, offset, bytes;
  uint64_t digest;  // of its latest copy, if that was read
  unsigned copies;
};

std::mutex mutex;
Region regions[61];
uint64_t spent;

Region& region_of(const CallRecord& call, uint64_t offset) {
  Region& region = regions[(call.address + offset) % std::size(regions)];
  if (region.address != call.address || region.offset != offset || region.bytes != call.bytes)
    region = {call.address, offset, call.bytes, 0, 0};
  return region;
}

// A loop would always offer the same one of its copies first, so after each pair some are let pass.
bool may_begin_pair(const CallRecord& call) {
  static unsigned pairs, to_pass;
  const ProcessRecord* process = opened_spool();
  uint64_t cost = 2 * call.bytes / kBytesPerNanosecond;
  if (!process || spent + cost > kAllowance + (call.start - process->born) / kOneIn) return false;
  if (to_pass) return --to_pass, false;
  to_pass = digest({}, ++pairs) >> 61;
  return true;
}

// CUDA lets a program pass a device's address as the host's.
bool is_readable(const void* host, uint64_t bytes) {
  char ends[2];
  char* first = static_cast<char*>(const_cast<void*>(host));
  iovec to{ends, 2}, from[] = {{first, 1}, {first + bytes - 1, 1}};
  return process_vm_readv(getpid(), &to, 1, from, 2, 0) == 2;
}

}  // namespace

void notice_copy(const CallRecord& call, uint64_t offset, const void* host) {
  if (call.bytes < kLeastBytes) return;
  std::unique_lock lock(mutex, std::try_to_lock);
  if (!lock) return;
  Region& region = region_of(call, offset);
  uint64_t earlier = std::exchange(region.digest, 0);
  bool ends_pair = earlier && call.direction == Direction::HtoD;
  if (++region.copies <= kCopiesLeftAlone || !host || !(ends_pair || may_begin_pair(call))) return;
  uint64_t start = now(), found = is_readable(host, call.bytes) ? digest({static_cast<const char*>(host), call.bytes}) : 0;
  spent += now() - start;
  record_overhead(start, "comparing copies");
  if (!ends_pair || !found) return void(region.digest = found);
  ComparisonRecord record{};
  record.correlation = call.correlation, record.api = call.api, record.same = found == earlier;
  if (Writer* writer = Writer::get()) writer->append(record);
}

}  // namespace collector
