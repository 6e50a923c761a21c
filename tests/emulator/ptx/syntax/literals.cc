#include "emulator/ptx/syntax/literals.h"

#include <bit>
#include <charconv>

namespace stoker::emulator::ptx {
namespace {

template <class T, class... Base>
T read_number(const Lexer& lexer, std::string_view digits, Base... base) {
  T value{};
  const auto [end, error] =
      std::from_chars(digits.data(), digits.data() + digits.size(), value, base...);
  if (error != std::errc() || end != digits.data() + digits.size()) {
    lexer.reject("a number");
  }
  return value;
}

Literal read_magnitude(const Lexer& lexer) {
  using enum Literal::Kind;
  std::string_view text = lexer.peek();
  if (text.ends_with('U')) {
    text.remove_suffix(1);
  }
  if (text.size() > 2 && text[0] == '0') {
    const auto after_prefix = [&](int base) {
      return read_number<uint64_t>(lexer, text.substr(2), base);
    };
    switch (text[1] | ('a' - 'A')) {
      case 'x':
        return {Integer, after_prefix(16)};
      case 'b':
        return {Integer, after_prefix(2)};
      case 'f':
        return {Single, after_prefix(16)};
      case 'd':
        return {Double, after_prefix(16)};
      default:
        break;
    }
  }
  if (text.find_first_of(".eE") != std::string_view::npos) {
    return {Double, std::bit_cast<uint64_t>(read_number<double>(lexer, text))};
  }
  return {Integer, read_number<uint64_t>(lexer, text, text.starts_with('0') ? 8 : 10)};
}

}  // namespace

uint64_t Literal::bits_for(uint32_t size) const {
  if (kind == Kind::Double && size == 4) {
    return std::bit_cast<uint32_t>(static_cast<float>(std::bit_cast<double>(bits)));
  }
  if (kind == Kind::Single && size == 8) {
    return std::bit_cast<uint64_t>(double{std::bit_cast<float>(static_cast<uint32_t>(bits))});
  }
  return bits;
}

bool is_at_literal(const Lexer& lexer) {
  const std::string_view token = lexer.peek();
  return token == "-" || (!token.empty() && token[0] >= '0' && token[0] <= '9');
}

Literal parse_literal(Lexer& lexer) {
  const bool is_negative = lexer.accept("-");
  Literal literal = read_magnitude(lexer);
  lexer.next();
  if (is_negative && literal.kind == Literal::Kind::Integer) {
    literal.bits = -literal.bits;
  } else if (is_negative) {
    literal.bits ^= uint64_t{1} << (literal.kind == Literal::Kind::Single ? 31 : 63);
  }
  return literal;
}

uint64_t parse_integer(Lexer& lexer) { return parse_literal(lexer).bits; }

}  // namespace stoker::emulator::ptx
