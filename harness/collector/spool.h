// This process's folder in the spool. layout.toml describes what is in it.
#pragma once

#include "records.h"

namespace collector {

// A piece of one file, mapped for one thread to fill.
struct Block {
  char* begin = nullptr;
  char* next = nullptr;
  char* end = nullptr;
  uint64_t offset = 0;  // in its file
};

// Blocks double in size up to this, so a thread that makes one call costs a page, and a busy one makes its
// few system calls once in thousands of records.
constexpr size_t kFirstBlock = 4096;
constexpr size_t kLargestBlock = 256 * 1024;

// Makes the folder at the first call, which is the process's time zero. Null if this process does not record.
ProcessRecord* open_spool();
// The same, before the process has touched a GPU API. If it never does, its records are left out of the run.
ProcessRecord* open_spool_early();

// The process's record if its folder is open. Null in a child of fork or vfork. Safe in a signal handler.
ProcessRecord* opened_spool();

// Safe in a signal handler.
void note_alive();

// Whether records are still being taken. No system call.
bool recording();

void stop_recording(int error);

// Growing a file past this limit would kill the program with SIGXFSZ.
bool within_file_size_limit(uint64_t size);

// A new block at the end of a file. If there can be none it is empty, and errno says why: 0 for the size limit.
Block map_block(int kind, const char* file, size_t size);

// Also takes an empty one.
void unmap_block(const Block& block);

}  // namespace collector
