// This process's folder in the spool. layout.toml describes what is in it.
#pragma once

#include "records.h"

namespace collector {

// A piece of one file, mapped for one thread to fill.
struct Block {
  char* begin = nullptr;
  char* next = nullptr;
  char* end = nullptr;
};

// Makes the folder at the first call. Null if this process does not record.
ProcessRecord* open_spool();

// The process's record if its folder is open. Null in a child of fork or vfork. Safe in a signal handler.
ProcessRecord* opened_spool();

// Whether records are still being taken. No system call.
bool recording();

void stop_recording(int error);

// Growing a file past this limit would kill the program with SIGXFSZ.
bool within_file_size_limit(uint64_t size);

// Replaces a full block with a new one, or stops the recording. `unmap` says that no record of the old
// block is still being written.
bool renew(Block& block, int kind, const char* file, bool unmap);

}  // namespace collector
