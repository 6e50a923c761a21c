#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "emulator/ptx/decode/builder.h"
#include "emulator/ptx/syntax/tree.h"

namespace stoker::emulator::ptx {

/// What a name stands for: a register, or the address of a variable in `space`.
struct Symbol {
  Space space = Space::Register;
  Value value;
};

/// Gives storage to what a kernel uses, and finds the names that are visible everywhere.
class Storage {
 public:
  Storage(const ModuleText& module, Builder& builder) : module_(module), builder_(builder) {}

  /// The parameters of calls go in local memory.
  Symbol allocate(const Declaration& declaration);

  /// A variable of the module or a special register. Throws a `Fault` if it is neither.
  Symbol find(std::string_view name);

 private:
  std::optional<Value> special_register(std::string_view name);
  uint32_t add_variable(const Declaration& declaration);

  const ModuleText& module_;
  Builder& builder_;
  std::map<std::string_view, Symbol> symbols_;
  /// Indices in the program. Empty while the initializer is being resolved.
  std::map<const Declaration*, std::optional<uint32_t>> variables_;
};

/// The names declared in one pair of braces.
class Scope {
 public:
  /// `outer` is null for the parameters of a function.
  Scope(Storage& storage, Scope* outer) : storage_(storage), outer_(outer) {}

  /// `declaration` must outlive the scope.
  void declare(const Declaration& declaration);
  void bind(std::string_view name, Symbol symbol) { symbols_[name] = symbol; }
  void bind_label(std::string_view name, const std::vector<uint32_t>& blocks);

  /// These throw a `Fault` if the name is unknown.
  Symbol find(std::string_view name);
  /// One block for a label, and all of them for a list of targets.
  const std::vector<uint32_t>& find_label(std::string_view name) const;

 private:
  Storage& storage_;
  Scope* outer_;
  std::map<std::string_view, Symbol> symbols_;
  /// Declarations such as `%r<8>`, whose registers get rows when they are first used.
  std::map<std::string_view, const Declaration*> numbered_;
  std::map<std::string_view, std::vector<uint32_t>> labels_;
};

}  // namespace stoker::emulator::ptx
