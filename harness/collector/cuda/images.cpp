#include "cuda/images.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <string>

#include "modules.h"

namespace collector::cuda {
namespace {

// A library's fat binaries are huge, and most of their pages are otherwise never read.
constexpr size_t kMostRead = 1 << 20, kMostOfFatBinary = 64 << 10;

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

uint64_t digest_of(const char* bytes, size_t size) {
  return digest({bytes, std::min(size, starts_with(bytes, FatBinary::kMagic) ? kMostOfFatBinary : kMostRead)}, size);
}

}  // namespace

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

uint64_t digest_of_file(const char* path) {
  struct stat file;
  if (stat(path, &file) != 0 || !S_ISREG(file.st_mode)) return 0;
  std::string bytes(std::min<size_t>(file.st_size, kMostRead), '\0');
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return 0;
  bool is_whole = read(descriptor, bytes.data(), bytes.size()) == ssize_t(bytes.size());
  close(descriptor);
  return is_whole ? digest(bytes, file.st_size) : 0;
}

}  // namespace collector::cuda
