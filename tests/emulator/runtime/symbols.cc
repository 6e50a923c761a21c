#include "emulator/runtime/symbols.h"

#include <link.h>

#include <array>
#include <climits>
#include <cstdlib>
#include <span>

#include "emulator/ptx/faults.h"
#include "emulator/runtime/byte_set.h"

namespace stoker::emulator {
namespace {

struct Search {
  uint64_t address;
  const char* file = "";
};

int search_file(dl_phdr_info* file, size_t, void* data) {
  Search& search = *static_cast<Search*>(data);
  for (const auto& segment : std::span(file->dlpi_phdr, file->dlpi_phnum)) {
    const uint64_t begin = file->dlpi_addr + segment.p_vaddr;
    const ByteRange range{begin, begin + segment.p_memsz};
    if (segment.p_type == PT_LOAD && range.contains(search.address)) {
      search.file = *file->dlpi_name ? file->dlpi_name : "/proc/self/exe";
      return 1;
    }
  }
  return 0;
}

}  // namespace

std::string file_at(const void* address) {
  // Unlike dladdr, this does not go through every symbol of the file.
  Search search{address_of(address)};
  dl_iterate_phdr(search_file, &search);
  std::array<char, PATH_MAX> path{};
  return realpath(search.file, path.data()) ? path.data() : search.file;
}

bool is_pytorch(const std::string& file) {
  const std::string name = file.substr(file.rfind('/') + 1);
  return name.starts_with("libtorch") || name.starts_with("libc10");
}

std::string readable_name(const char* mangled) {
  std::string name = ptx::demangle(mangled);
  if (!name.ends_with(')')) {
    return name;
  }
  int depth = 0;
  do {
    depth += (name.back() == ')') - (name.back() == '(');
    name.pop_back();
  } while (depth > 0);
  return name.starts_with("void ") ? name.substr(5) : name;
}

}  // namespace stoker::emulator
