#pragma once

#include <stoker/operators/storage/input_file.h>

#include <elf.h>

#include <string>
#include <vector>

namespace stoker::operators {

/// The file that this code was loaded from.
std::string own_library_path();

/// Reads the sections of a shared library without loading it, and so without running its code.
class SharedObject {
 public:
  /// Throws `ArgumentError` unless `file` is a whole ELF library for this processor. The system's
  /// loader would crash on one that is cut short.
  explicit SharedObject(const InputFile& file);

  bool has_section(std::string_view name) const { return find(name) != nullptr; }
  /// Empty if there is no such section.
  std::string section(std::string_view name) const;

 private:
  const Elf64_Shdr* find(std::string_view name) const;
  void check_range(uint64_t offset, uint64_t size) const;
  template <class T>
  std::vector<T> read(uint64_t offset, uint64_t count) const;
  std::string contents(const Elf64_Shdr& section) const;

  const InputFile& file_;
  std::vector<Elf64_Shdr> sections_;
  std::string names_;
};

}  // namespace stoker::operators
