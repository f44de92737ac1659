#include "ranges.h"

#include "guest.h"
#include "ledger.h"

namespace collector {
namespace {

std::atomic<uint64_t> last_id{0};

uint64_t record(Mark mark, uint64_t id, std::string_view name = {}, const char* domain = nullptr,
                Reach reach = Reach::thread) {
  quietly([&] {
    bool is_new = mark == Mark::open || mark == Mark::instant;
    Writer* writer = !is_new || (open_spool_early() && capturing()) ? Writer::get() : nullptr;
    if (!writer) return;
    MarkerRecord marker{};
    marker.id = id, marker.mark = mark, marker.reach = reach;
    marker.thread = writer->thread;
    marker.name = writer->text(name);
    marker.domain = writer->text(domain);
    marker.time = now();
    writer->append(marker);
  });
  return id;
}

}  // namespace

uint64_t open_range(std::string_view name, const char* domain, Reach reach) {
  return record(Mark::open, ++last_id, name, domain, reach);
}

uint64_t add_mark(std::string_view name, const char* domain) { return record(Mark::instant, ++last_id, name, domain); }

void close_range(uint64_t id) { record(Mark::close, id); }
void enter_range(uint64_t id) { record(Mark::enter, id); }
void leave_range(uint64_t id) { record(Mark::leave, id); }

}  // namespace collector
