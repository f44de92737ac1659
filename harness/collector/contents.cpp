// An upload is compared with the copy of the same device memory that came before it. Reading a buffer takes about as
// long as copying it, so that is done in full for only a few pairs, and by a glance for a region's first few.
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
constexpr unsigned kCopiesLeftAlone = 3, kCopiesGlancedAt = 8;
// A program that has been idle has much time to its credit, which would all be spent in its next busy loop. So
// after its first few pairs, a region has one in so many copies.
constexpr unsigned kFirstPairs = 8, kCopiesToAPair = 256;

// What is known of a copy's bytes. Each is 0 if it was not found out.
struct Contents {
  uint64_t whole, glance;
  const void* unfinished_read;
};

struct Region {
  uint64_t address, offset, bytes;
  unsigned copies, pairs;
  Contents latest;
};

std::mutex mutex;
Region regions[251];
uint64_t spent;

Region& region_of(const CallRecord& call, uint64_t offset) {
  Region& region = regions[(call.address + offset) % std::size(regions)];
  if (region.address != call.address || region.offset != offset || region.bytes != call.bytes)
    region = {call.address, offset, call.bytes, 0, 0, {}};
  return region;
}

// A loop would always offer the same one of its copies first, so after each pair some are let pass.
bool may_begin_pair(const CallRecord& call, Region& region) {
  static unsigned pairs, to_pass;
  const ProcessRecord* process = opened_spool();
  uint64_t cost = 2 * call.bytes / kBytesPerNanosecond;
  if (region.pairs >= kFirstPairs + region.copies / kCopiesToAPair) return false;
  if (!process || spent + cost > kAllowance + (call.start - process->born) / kOneIn) return false;
  if (to_pass) return --to_pass, false;
  to_pass = digest({}, ++pairs) >> 61, ++region.pairs;
  return true;
}

// The kernel does the reading, because CUDA lets a program pass a device's address as the host's. 0 if it cannot.
uint64_t glance_at(const void* host, uint64_t bytes) {
  constexpr size_t kPlaces = 16, kEach = 64;
  char found[kPlaces * kEach];
  iovec to{found, sizeof found}, from[kPlaces];
  for (size_t place = 0; place < kPlaces; ++place)
    from[place] = {static_cast<char*>(const_cast<void*>(host)) + (bytes - kEach) * place / (kPlaces - 1), kEach};
  return process_vm_readv(getpid(), &to, 1, from, kPlaces, 0) == sizeof found ? digest({found, sizeof found}) : 0;
}

Contents read(const void* host, uint64_t bytes, bool in_full) {
  uint64_t start = now();
  Contents contents{0, glance_at(host, bytes), nullptr};
  if (in_full && contents.glance) contents.whole = digest({static_cast<const char*>(host), bytes});
  spent += now() - start;
  record_overhead(start, "comparing copies");
  return contents;
}

void record(const CallRecord& call, bool same, bool whole) {
  ComparisonRecord record{};
  record.correlation = call.correlation, record.api = call.api, record.same = same, record.whole = whole;
  if (Writer* writer = Writer::get()) writer->append(record);
}

}  // namespace

void notice_copy(const CallRecord& call, uint64_t offset, HostBytes host) {
  if (call.bytes < kLeastBytes) return;
  std::unique_lock lock(mutex, std::try_to_lock);
  if (!lock) return;
  Region& region = region_of(call, offset);
  Contents earlier = std::exchange(region.latest, {});
  if (++region.copies <= kCopiesLeftAlone || !host.address) return;
  bool is_upload = call.direction == Direction::HtoD, is_early = region.copies <= kCopiesLeftAlone + kCopiesGlancedAt;
  if (!host.are_there) return void(region.latest.unfinished_read = is_early ? host.address : nullptr);
  bool ends_pair = is_upload && earlier.whole, in_full = ends_pair || may_begin_pair(call, region);
  if (!in_full && !is_early) return;
  Contents contents = region.latest = read(host.address, call.bytes, in_full);
  if (!is_upload || !contents.glance) return;
  if (ends_pair) record(call, contents.whole == earlier.whole, true), region.latest.whole = 0;
  else if (earlier.glance) record(call, contents.glance == earlier.glance, false);
  else if (earlier.unfinished_read) record(call, earlier.unfinished_read == host.address, false);
}

}  // namespace collector
