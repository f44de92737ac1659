// The next block for one kind of a busy thread's records, which the flusher makes ready meanwhile. Fresh pages of a file
// cost a launch more than the rest of the collector does, above all in a virtual machine.
#pragma once

#include <atomic>

#include "spool.h"

namespace collector {

class Spare {
 public:
  // For the thread, whose block `full` has ended. The next one, or an empty block if none is ready.
  // The flusher unmaps `spent`.
  Block exchange(const Block& spent, const Block& full);

  // For the flusher. False if there was nothing to do.
  bool refill(int kind, const char* file);

 private:
  enum class State { unwanted, wanted, ready };
  std::atomic<State> state_{State::unwanted};
  Block block_;  // While one is wanted, this is the flusher's, and holds the spent one.
};

}  // namespace collector
