#include "emulator/ptx/types.h"

#include <utility>

namespace stoker::emulator::ptx {
namespace {

template <class T, size_t Count>
std::optional<T> look_up(const std::pair<std::string_view, T> (&table)[Count],
                         std::string_view name) {
  for (const auto& [key, value] : table) {
    if (key == name) {
      return value;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Type> parse_type(std::string_view name) {
  using enum Type::Kind;
  static constexpr std::pair<std::string_view, Type> kTypes[] = {
      {"b8", {Bits, 1}},      {"b16", {Bits, 2}},       {"b32", {Bits, 4}},
      {"b64", {Bits, 8}},     {"u8", {Unsigned, 1}},    {"u16", {Unsigned, 2}},
      {"u32", {Unsigned, 4}}, {"u64", {Unsigned, 8}},   {"s8", {Signed, 1}},
      {"s16", {Signed, 2}},   {"s32", {Signed, 4}},     {"s64", {Signed, 8}},
      {"f32", {Float, 4}},    {"f64", {Float, 8}},      {"f16", {Half, 2}},
      {"f16x2", {Half, 4}},   {"pred", {Predicate, 4}}, {"bf16", {BFloat, 2}}};
  return look_up(kTypes, name);
}

std::optional<Space> parse_space(std::string_view name) {
  static constexpr std::pair<std::string_view, Space> kSpaces[] = {
      {"global", Space::Global}, {"const", Space::Constant},  {"shared", Space::Shared},
      {"local", Space::Local},   {"param", Space::Parameter}, {"reg", Space::Register}};
  return look_up(kSpaces, name);
}

}  // namespace stoker::emulator::ptx
