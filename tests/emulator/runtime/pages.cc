#include "emulator/runtime/pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "emulator/runtime/errors.h"

namespace stoker::emulator {
namespace {

constexpr int kUsable = PROT_READ | PROT_WRITE;
constexpr uint64_t kPoisonFileBytes = 4 << 20;

void check_system(bool succeeded) {
  if (!succeeded) {
    fail(std::string("Cannot map memory: ") + std::strerror(errno));
  }
}

uint64_t map(ByteRange pages, int protection, int flags, int file = -1) {
  void* mapped = mmap(to_pointer(pages.begin), pages.size(), protection,
                      flags | MAP_PRIVATE | MAP_NORESERVE, file, 0);
  check_system(mapped != MAP_FAILED);
  return address_of(mapped);
}

int make_poison_file() {
  const int file = memfd_create("gpu-emulator-poison", MFD_CLOEXEC);
  const std::string poison(kPoisonFileBytes, '\xFF');
  check_system(write(file, poison.data(), poison.size()) == std::ssize(poison));
  return file;
}

}  // namespace

uint64_t round_down_to_page(uint64_t value) { return value - value % getpagesize(); }

uint64_t round_up_to_page(uint64_t value) { return round_down_to_page(value + getpagesize() - 1); }

ByteRange reserve_pages(uint64_t size) {
  size = round_up_to_page(size);
  const uint64_t begin = map({0, size}, PROT_NONE, MAP_ANONYMOUS);
  return {begin, begin + size};
}

void map_zeros(ByteRange pages) { map(pages, kUsable, MAP_FIXED | MAP_ANONYMOUS); }

void map_poison(ByteRange pages) {
  // Copy-on-write views of one file fill gigabytes without touching them.
  static const int file = make_poison_file();
  for (uint64_t begin = pages.begin; begin < pages.end; begin += kPoisonFileBytes) {
    map(pages.intersection({begin, begin + kPoisonFileBytes}), kUsable, MAP_FIXED, file);
  }
}

void set_accessible(ByteRange pages, bool is_accessible) {
  const int protection = is_accessible ? kUsable : PROT_NONE;
  check_system(mprotect(to_pointer(pages.begin), pages.size(), protection) == 0);
}

void discard_pages(ByteRange pages) { map(pages, PROT_NONE, MAP_FIXED | MAP_ANONYMOUS); }

void release_pages(ByteRange pages) { munmap(to_pointer(pages.begin), pages.size()); }

}  // namespace stoker::emulator
