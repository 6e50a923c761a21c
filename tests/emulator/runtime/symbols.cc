#include "emulator/runtime/symbols.h"

#include <cxxabi.h>
#include <link.h>

#include <cstdlib>
#include <memory>
#include <span>

#include "emulator/runtime/byte_set.h"

namespace stoker::emulator {
namespace {

using MallocString = std::unique_ptr<char, decltype([](char* text) { std::free(text); })>;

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
  const MallocString path(realpath(search.file, nullptr));
  return path ? path.get() : search.file;
}

bool is_pytorch(const std::string& file) {
  const std::string name = file.substr(file.rfind('/') + 1);
  return name.starts_with("libtorch") || name.starts_with("libc10");
}

std::string readable_name(const char* mangled) {
  const MallocString demangled(abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr));
  if (!demangled) {
    return mangled;
  }
  std::string name = demangled.get();
  int depth = 0;
  do {
    depth += (name.back() == ')') - (name.back() == '(');
    name.pop_back();
  } while (depth > 0);
  return name.starts_with("void ") ? name.substr(5) : name;
}

}  // namespace stoker::emulator
