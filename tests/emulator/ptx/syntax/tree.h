#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "emulator/ptx/syntax/lexer.h"
#include "emulator/ptx/types.h"

// PTX as it is written. Every name is a view of the module's text.

namespace stoker::emulator::ptx {

struct Literal {
  enum class Kind : uint8_t { Integer, Single, Double };

  Kind kind = Kind::Integer;
  uint64_t bits = 0;

  /// Its bits as an operand of `size` bytes. Floats change their precision to fit.
  uint64_t bits_for(uint32_t size) const;
};

/// An operand of an instruction, or an item of an initializer.
struct Argument {
  enum class Kind : uint8_t {
    /// `name + literal`, where either may be missing.
    Scalar,
    /// The same in square brackets.
    Address,
    /// `{a, b}` or `(a, b)`.
    List,
    /// `a|b`.
    Pair,
  };

  Kind kind = Kind::Scalar;
  bool is_negated = false;
  std::string_view name;
  Literal literal;
  std::vector<Argument> elements;
};

/// Of a register, a parameter or a variable.
struct Declaration {
  std::string_view name;
  Space space = Space::Register;
  Type type;
  uint64_t alignment = 1;
  /// In bytes. Zero for an array whose size is left open.
  uint64_t size = 0;
  /// The 8 of `%r<8>`, or zero.
  uint64_t numbered_names = 0;
  std::vector<Argument> initializer;
};

struct InstructionText {
  /// With its modifiers.
  std::string_view opcode;
  std::optional<Argument> guard;
  std::vector<Argument> arguments;
  uint32_t line = 0;
};

struct Label {
  std::string_view name;
  /// Not empty if it names a `.branchtargets` list instead of a place.
  std::vector<std::string_view> targets;
};

struct SourcePosition {
  uint64_t file = 0;
  uint64_t line = 0;
  uint64_t column = 0;

  auto operator<=>(const SourcePosition&) const = default;
};

/// A `.loc` directive.
struct Location {
  SourcePosition position;
  std::optional<SourcePosition> inlined_at;
};

struct Statement;

/// Statements in braces.
struct Body {
  std::vector<Statement> statements;
};

struct Statement {
  std::variant<InstructionText, Declaration, Label, Location, Body> content;
};

struct Function {
  std::string_view name;
  bool is_kernel = false;
  std::vector<Declaration> results;
  std::vector<Declaration> parameters;
  uint32_t max_threads = 1024;
  /// At the brace that opens its body, unless it is only declared.
  std::optional<Lexer> body;
};

struct ModuleText {
  std::map<std::string_view, Function> functions;
  std::map<std::string_view, Declaration> variables;
  std::map<uint64_t, std::string_view> files;
};

}  // namespace stoker::emulator::ptx
