#pragma once

#include <stoker/pipeline/per_sample.h>

// How a member of an operator's struct is set and documented. The schema holds these as plain
// function pointers, one set per member type, so that an operator costs little to compile.

namespace stoker {

/// What an argument's elements are.
enum class ArgumentKind { Bool, Integer, Real, String, Layout, Enum, Tensor };

/// An argument's type, as documentation and bindings need it.
struct ArgumentType {
  ArgumentKind kind;
  bool is_list = false;
  /// The values of an enumeration.
  std::span<const EnumName> choices;
};

template <class Field>
struct FieldTraits {
  static ArgumentType type() {
    if constexpr (std::same_as<Field, bool>) {
      return {ArgumentKind::Bool};
    } else if constexpr (std::integral<Field>) {
      return {ArgumentKind::Integer};
    } else if constexpr (std::floating_point<Field>) {
      return {ArgumentKind::Real};
    } else if constexpr (NamedEnum<Field>) {
      return {ArgumentKind::Enum, false, enum_names(Field{})};
    } else if constexpr (std::same_as<Field, Layout>) {
      return {ArgumentKind::Layout};
    } else if constexpr (std::same_as<Field, Tensor>) {
      return {ArgumentKind::Tensor};
    } else {
      static_assert(std::same_as<Field, std::string>, "an argument cannot have this type");
      return {ArgumentKind::String};
    }
  }

  /// The value as Python would write it.
  static std::string literal(const Field& field) {
    if constexpr (std::is_arithmetic_v<Field> || std::same_as<Field, Layout>) {
      return concat(field);
    } else if constexpr (std::same_as<Field, Tensor>) {
      return "None";
    } else {
      return concat('"', field, '"');
    }
  }

  static void set(void* field, const Constant& constant) {
    read_constant(constant, *static_cast<Field*>(field));
  }
};

template <class Item>
struct FieldTraits<std::vector<Item>> {
  static ArgumentType type() {
    ArgumentType type = FieldTraits<Item>::type();
    type.is_list = true;
    return type;
  }

  static std::string literal(const std::vector<Item>& field) {
    std::vector<std::string> items;
    items.reserve(field.size());
    for (const Item& item : field) {
      items.push_back(FieldTraits<Item>::literal(item));
    }
    return field.empty() ? "None" : concat(items);
  }

  static void set(void* field, const Constant& constant) {
    read_constant(constant, *static_cast<std::vector<Item>*>(field));
  }
};

template <class Value>
struct FieldTraits<std::optional<Value>> {
  static ArgumentType type() { return FieldTraits<Value>::type(); }

  static std::string literal(const std::optional<Value>& field) {
    return field ? FieldTraits<Value>::literal(*field) : "None";
  }

  static void set(void* field, const Constant& constant) {
    read_constant(constant, *static_cast<std::optional<Value>*>(field));
  }
};

template <class Value>
struct FieldTraits<PerSample<Value>> {
  static ArgumentType type() { return FieldTraits<Value>::type(); }

  static std::string literal(const PerSample<Value>& field) {
    return field.has_default_ ? FieldTraits<Value>::literal(field.constant_) : "None";
  }

  static void set(void* field, const Constant& constant) {
    auto& argument = *static_cast<PerSample<Value>*>(field);
    read_constant(constant, argument.constant_);
    argument.given_ = true;
  }

  static void bind(void* field, std::string_view name, int input) {
    auto& argument = *static_cast<PerSample<Value>*>(field);
    argument.name_ = name;
    argument.input_ = input;
    argument.given_ = true;
  }
};

}  // namespace stoker
