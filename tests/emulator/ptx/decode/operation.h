#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "emulator/ptx/decode/builder.h"
#include "emulator/ptx/decode/lanewise.h"
#include "emulator/ptx/decode/symbols.h"

namespace stoker::emulator::ptx {

/// One PTX instruction while it is decoded: its modifiers, its arguments, and the means to add
/// steps for it. Whatever does not fit throws a `Fault` with a clause that says why.
class Operation {
 public:
  Operation(const InstructionText& text, Scope& scope, Builder& builder);

  /// The opcode without modifiers.
  std::string_view name() const { return name_; }
  Builder& builder() { return builder_; }
  Scope& scope() { return scope_; }

  /// Removes the modifier, and says whether it was there.
  bool take(std::string_view modifier);
  /// Removes the first of `choices` that is there and returns it, or else an empty view.
  std::string_view take_any(std::initializer_list<std::string_view> choices);
  /// Removes the first modifier that is a type.
  Type take_type();
  /// Removes the modifier that is a space, if there is one.
  Space take_space();
  /// The last modifier that is a type, which is that of the sources.
  std::optional<Type> source_type() const;
  /// Throws unless every modifier has been taken.
  void check_modifiers() const;

  size_t argument_count() const { return text_.arguments.size(); }
  const Argument& argument(size_t index) const;
  /// The elements of a list or pair, or else the argument itself.
  std::span<const Argument> elements(size_t index) const;
  Value value(const Argument& argument);
  Value operator[](size_t index) { return value(argument(index)); }
  /// The arguments after the first.
  std::vector<Value> sources();

  /// A row with the source's value, which is cut to 32 bits unless `is_wide`.
  Operand read(Value source, bool is_wide = false);
  /// The row in which to put a result. `finish_write` then moves it to `destination` if need be.
  Operand begin_write(Value destination, bool is_wide = false);
  void finish_write(Value destination, Operand row, bool is_signed = false);

  /// Adds `destination = lambda(sources...)`.
  template <class Lambda>
  void assign(Value destination, Lambda, std::span<const Value> sources) {
    add_lanewise(Lanewise<Lambda>::kHandler, destination, sources);
  }
  template <class Lambda>
  void assign(Value destination, Lambda lambda, std::initializer_list<Value> sources) {
    assign(destination, lambda, std::span(sources));
  }

  /// The same into a temporary, which it returns.
  template <class Lambda>
  Value compute(Lambda lambda, std::initializer_list<Value> sources) {
    const Value result = builder_.temporary(Lanewise<Lambda>::kHandler.has_wide_result);
    assign(result, lambda, sources);
    return result;
  }

  /// The same with the instruction's own arguments.
  template <class Lambda>
  void map(Lambda) {
    map_arguments(Lanewise<Lambda>::kHandler);
  }

  /// Adds a plain copy, as wide as `destination`.
  void copy(Value destination, Value source);

 private:
  void add_lanewise(const LanewiseHandler& handler, Value destination,
                    std::span<const Value> sources);
  void map_arguments(const LanewiseHandler& handler);

  const InstructionText& text_;
  Scope& scope_;
  Builder& builder_;
  std::string_view name_;
  std::vector<std::string_view> modifiers_;
};

}  // namespace stoker::emulator::ptx
