#include "emulator/ptx/decode/operation.h"

#include <algorithm>

namespace stoker::emulator::ptx {

Operation::Operation(const InstructionText& text, Scope& scope, Builder& builder)
    : text_(text), scope_(scope), builder_(builder) {
  std::string_view rest = text.opcode;
  name_ = rest.substr(0, rest.find('.'));
  rest.remove_prefix(name_.size());
  while (!rest.empty()) {
    modifiers_.push_back(rest.substr(1, rest.find('.', 1) - 1));
    rest.remove_prefix(modifiers_.back().size() + 1);
  }
}

bool Operation::take(std::string_view modifier) {
  const auto found = std::ranges::find(modifiers_, modifier);
  if (found == modifiers_.end()) {
    return false;
  }
  modifiers_.erase(found);
  return true;
}

std::string_view Operation::take_any(std::initializer_list<std::string_view> choices) {
  for (const std::string_view choice : choices) {
    if (take(choice)) {
      return choice;
    }
  }
  return {};
}

Type Operation::take_type() {
  for (const std::string_view modifier : modifiers_) {
    if (const std::optional<Type> type = parse_type(modifier)) {
      take(modifier);
      return *type;
    }
  }
  fail("it has no known type");
}

Space Operation::take_space() {
  return parse_space(take_any({"global", "const", "shared", "local", "param"}))
      .value_or(Space::Generic);
}

std::optional<Type> Operation::source_type() const {
  const auto found = std::find_if(modifiers_.rbegin(), modifiers_.rend(), parse_type);
  return found == modifiers_.rend() ? std::nullopt : parse_type(*found);
}

void Operation::check_modifiers() const {
  if (!modifiers_.empty()) {
    fail("the modifier `.", modifiers_.front(), "` is not supported");
  }
}

const Argument& Operation::argument(size_t index) const {
  if (index >= argument_count()) {
    fail("it has too few operands");
  }
  return text_.arguments[index];
}

std::span<const Argument> Operation::elements(size_t index) const {
  const Argument& whole = argument(index);
  if (whole.kind == Argument::Kind::List || whole.kind == Argument::Kind::Pair) {
    return whole.elements;
  }
  return {&whole, 1};
}

Value Operation::value(const Argument& argument) {
  if (argument.kind != Argument::Kind::Scalar) {
    fail("an operand should be a register or a number");
  }
  if (argument.name.empty()) {
    return {.literal = argument.literal};
  }
  if (argument.name == "_") {
    return builder_.temporary(true);
  }
  const Value named = scope_.find(argument.name).value;
  if (argument.is_negated) {
    return compute([](bool a) { return !a; }, {named});
  }
  if (argument.literal.bits == 0) {
    return named;
  }
  const Value offset = Value::of(argument.literal.bits);
  return named.is_wide() ? compute([](uint64_t a, uint64_t b) { return a + b; }, {named, offset})
                         : compute([](uint32_t a, uint32_t b) { return a + b; }, {named, offset});
}

std::vector<Value> Operation::sources() {
  std::vector<Value> values;
  for (size_t index = 1; index < argument_count(); ++index) {
    values.push_back((*this)[index]);
  }
  return values;
}

Operand Operation::read(Value source, bool is_wide) {
  if (source.kind == Value::Kind::Literal) {
    return builder_.broadcast(source.literal.bits_for(is_wide ? 8 : 4), is_wide);
  }
  if (source.is_wide() == is_wide) {
    return source.row;
  }
  if (is_wide) {
    return compute([](uint32_t a) { return uint64_t{a}; }, {source}).row;
  }
  return compute([](uint64_t a) { return static_cast<uint32_t>(a); }, {source}).row;
}

Operand Operation::begin_write(Value destination, bool is_wide) {
  if (destination.kind == Value::Kind::Literal || destination.row.is_constant ||
      (is_wide && !destination.is_wide())) {
    fail("its destination cannot hold the result");
  }
  return destination.is_wide() == is_wide ? destination.row : builder_.temporary(is_wide).row;
}

void Operation::finish_write(Value destination, Operand row, bool is_signed) {
  if (row.offset == destination.row.offset) {
    return;
  }
  const Value narrow{Value::Kind::Narrow, row};
  if (is_signed) {
    assign(destination, [](int32_t a) { return int64_t{a}; }, {narrow});
  } else {
    assign(destination, [](uint32_t a) { return uint64_t{a}; }, {narrow});
  }
}

void Operation::copy(Value destination, Value source) {
  if (destination.is_wide()) {
    assign(destination, [](uint64_t a) { return a; }, {source});
  } else {
    assign(destination, [](uint32_t a) { return a; }, {source});
  }
}

void Operation::add_lanewise(const LanewiseHandler& handler, Value destination,
                             std::span<const Value> sources) {
  if (sources.size() != handler.source_count) {
    fail("it has the wrong number of operands");
  }
  Instruction instruction{handler.run, {begin_write(destination, handler.has_wide_result)}};
  for (size_t index = 0; index < sources.size(); ++index) {
    instruction.operands[index + 1] = read(sources[index], handler.has_wide_source[index]);
  }
  builder_.add(instruction);
  finish_write(destination, instruction.operands[0], handler.has_signed_result);
}

void Operation::map_arguments(const LanewiseHandler& handler) {
  add_lanewise(handler, (*this)[0], sources());
}

}  // namespace stoker::emulator::ptx
