#include "cuda/images.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <string>

#include "modules.h"
#include "side_records.h"

namespace collector::cuda {
namespace {

constexpr size_t kMostOfFatBinary = 64 << 10;
// The others are addresses, results or about logs.
constexpr CUjit_option kCodeOptions[] = {
    CU_JIT_MAX_REGISTERS, CU_JIT_OPTIMIZATION_LEVEL, CU_JIT_TARGET, CU_JIT_FALLBACK_STRATEGY, CU_JIT_GENERATE_DEBUG_INFO,
    CU_JIT_GENERATE_LINE_INFO, CU_JIT_CACHE_MODE, CU_JIT_MIN_CTA_PER_SM, CU_JIT_MAX_THREADS_PER_BLOCK};

// As in the toolkit's fatbinary_section.h. The runtime API passes the wrapper.
struct Wrapper {
  static constexpr char kMagic[] = "\xb1\x43\x62\x46";
  uint32_t magic, version;
  const void* data;
};
struct FatBinary {
  static constexpr char kMagic[] = "\x50\xed\x55\xba";
  uint32_t magic;
  uint16_t version, header_size;
  uint64_t size;
};

template <typename Header>
Header read_header(const char* bytes) {
  Header header;
  memcpy(&header, bytes, sizeof header);
  return header;
}

bool starts_with(const char* bytes, const char* magic) { return strncmp(bytes, magic, 4) == 0; }

bool is_binary(const char* bytes) {
  return starts_with(bytes, Wrapper::kMagic) || starts_with(bytes, FatBinary::kMagic) || starts_with(bytes, ELFMAG);
}

uint64_t digest_of(const char* bytes, size_t size) {
  return digest({bytes, std::min(size, starts_with(bytes, FatBinary::kMagic) ? kMostOfFatBinary : kMostRead)}, size);
}

// What follows a directive, to the end of its line.
std::string_view directive(std::string_view ptx, std::string_view name) {
  size_t start = ptx.find(name);
  if (start == ptx.npos) return {};
  std::string_view rest = ptx.substr(start + name.size(), 40);
  return rest.substr(0, rest.find_first_of("\r\n"));
}

uint64_t digest_of_image(const void* image) {
  auto* bytes = static_cast<const char*>(image);
  if (!bytes) return 0;
  if (starts_with(bytes, Wrapper::kMagic)) return digest_of_image(read_header<Wrapper>(bytes).data);
  if (starts_with(bytes, FatBinary::kMagic))
    return digest_of(bytes, read_header<FatBinary>(bytes).header_size + read_header<FatBinary>(bytes).size);
  if (!starts_with(bytes, ELFMAG)) return digest(bytes);
  // The table of sections comes after their contents.
  return bytes[EI_CLASS] == ELFCLASS64 ? digest_of(bytes, read_header<Elf64_Ehdr>(bytes).e_shoff) : 0;
}

}  // namespace

uint64_t identify_image(const void* image, const JitOptions& options) {
  uint64_t source = digest_of_image(image), module = source;
  for (CUjit_option wanted : kCodeOptions)
    for (unsigned i = 0; source && i < options.count; ++i)
      if (options.names[i] == wanted) module = digest(std::to_string(wanted) + "=" + std::to_string(uint32_t(uintptr_t(options.values[i]))), module);
  if (auto* text = static_cast<const char*>(image); source && !is_binary(text))
    keep_module_source(source, text), record_module_source(Api::cuda, module, source);
  return module;
}

uint64_t identify_file(const char* path, const JitOptions& options) {
  std::string bytes = start_of_file(path);
  if (bytes.size() == kMostRead && !is_binary(bytes.c_str())) bytes = start_of_file(path, SIZE_MAX);
  return bytes.size() < sizeof(Elf64_Ehdr) ? 0 : identify_image(bytes.c_str(), options);
}

std::string start_of_file(const char* path, size_t most) {
  struct stat file;
  if (stat(path, &file) != 0 || !S_ISREG(file.st_mode)) return {};
  std::string bytes(std::min<size_t>(file.st_size, most), '\0');
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return {};
  bool is_whole = read(descriptor, bytes.data(), bytes.size()) == ssize_t(bytes.size());
  close(descriptor);
  return is_whole ? bytes : "";
}

bool describe_image(const CallRecord& call, const char* image) {
  if (starts_with(image, Wrapper::kMagic) || starts_with(image, FatBinary::kMagic)) return record_detail(call, "fat_binary", 1), false;
  if (starts_with(image, ELFMAG)) {
    // From version 8 of the ABI on, the architecture is in the second byte of the flags.
    if (image[EI_CLASS] == ELFCLASS64)
      record_detail(call, "cubin_sm", read_header<Elf64_Ehdr>(image).e_flags >> (image[EI_ABIVERSION] >= 8 ? 8 : 0) & 0xff);
    return false;
  }
  std::string_view text(image, strnlen(image, kMostOfFatBinary));
  record_detail(call, "ptx_version", text.size(), directive(text, ".version"));
  record_detail(call, "ptx_target", 0, directive(text, ".target"));
  return true;
}

}  // namespace collector::cuda
