// Which code each kernel came from. A module is known by a digest of what it was made from, so the same source
// has the same one in any process and any run.
#pragma once

#include <string>
#include <string_view>

#include "writer.h"

namespace collector {

// Never 0. `earlier` chains the parts of a source.
uint64_t digest(std::string_view bytes, uint64_t earlier = 0);

// A handle is whatever an API names code by: a program, a module, a library or a function. 0 is unknown.
void set_module(const void* handle, uint64_t module);
uint64_t module_of(const void* handle);
// After a time in which handles may have been used again unseen.
void forget_modules();

// The id of a kernel's name. Each module gives a name an id of its own, so that a launch needs no record more.
uint32_t kernel_text(Writer& writer, std::string_view name, const void* handle);

// Writes a file into the spool. Returns its path, or nothing if it could not be written.
std::string keep_file(uint64_t id, std::string_view bytes);

// With --capture-args, these keep a source and say which module came from it. Python reads there what each kernel writes.
void keep_module_source(uint64_t id, std::string_view text);
void record_module_source(Api api, uint64_t module, uint64_t id);

// Records that a call built or loaded a module.
void record_build(const CallRecord& call, uint64_t module, uint64_t device);

}  // namespace collector
