#include <stoker/core/error.h>
#include <stoker/operators/plugins/shared_object.h>

#include <dlfcn.h>

#include <cstring>

namespace stoker::operators {
namespace {

constexpr std::string_view kDamagedLibrary = "it is damaged or cut short; build or copy it again";
constexpr uint64_t kLargestSection = uint64_t{1} << 28;

Dl_info own_library() {
  Dl_info info{};
  dladdr(reinterpret_cast<const void*>(&own_library), &info);
  return info;
}

const Elf64_Ehdr& own_header() { return *static_cast<const Elf64_Ehdr*>(own_library().dli_fbase); }

}  // namespace

std::string own_library_path() { return own_library().dli_fname; }

SharedObject::SharedObject(const InputFile& file) : file_(file) {
  const bool is_elf = file.version().size >= SELFMAG &&
                      std::memcmp(read<char>(0, SELFMAG).data(), ELFMAG, SELFMAG) == 0;
  require(is_elf, "it is not a shared library; give the .so file that the plugin's build made");
  const Elf64_Ehdr header = read<Elf64_Ehdr>(0, 1).front();
  require(header.e_ident[EI_CLASS] == ELFCLASS64 && header.e_machine == own_header().e_machine,
          "it was built for another kind of processor; build it again on this machine");
  require(header.e_type == ET_DYN, "it is not a shared library; link it with -shared");

  for (const Elf64_Phdr& segment : read<Elf64_Phdr>(header.e_phoff, header.e_phnum)) {
    check_range(segment.p_offset, segment.p_filesz);
  }
  sections_ = read<Elf64_Shdr>(header.e_shoff, header.e_shnum);
  require(header.e_shstrndx < sections_.size(), kDamagedLibrary);
  names_ = contents(sections_[header.e_shstrndx]);
}

std::string SharedObject::section(std::string_view name) const {
  const Elf64_Shdr* found = find(name);
  return found == nullptr ? "" : contents(*found);
}

const Elf64_Shdr* SharedObject::find(std::string_view name) const {
  for (const Elf64_Shdr& section : sections_) {
    if (section.sh_name < names_.size() && names_.c_str() + section.sh_name == name) {
      return &section;
    }
  }
  return nullptr;
}

void SharedObject::check_range(uint64_t offset, uint64_t size) const {
  const auto end = static_cast<uint64_t>(file_.version().size);
  require(size == 0 || (offset <= end && size <= end - offset), kDamagedLibrary);
}

template <class T>
std::vector<T> SharedObject::read(uint64_t offset, uint64_t count) const {
  require(count <= kLargestSection / sizeof(T), kDamagedLibrary);
  check_range(offset, count * sizeof(T));
  std::vector<T> items(count);
  if (count > 0) {
    file_.read_part(file_.version(), static_cast<int64_t>(offset),
                    std::as_writable_bytes(std::span(items)));
  }
  return items;
}

std::string SharedObject::contents(const Elf64_Shdr& section) const {
  const std::vector<char> bytes = read<char>(section.sh_offset, section.sh_size);
  return {bytes.begin(), bytes.end()};
}

}  // namespace stoker::operators
