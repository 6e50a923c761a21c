#include "emulator/ptx/syntax/lexer.h"

#include <algorithm>

#include "emulator/ptx/faults.h"

namespace stoker::emulator::ptx {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_name_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '$' ||
         c == '%';
}

/// Whether `text` is a decimal number up to its exponent, such as "1.5e".
bool awaits_exponent(std::string_view text) {
  return is_digit(text.front()) && (text.back() == 'e' || text.back() == 'E') &&
         text.find_first_not_of("0123456789.") == text.size() - 1;
}

}  // namespace

Lexer::Lexer(std::string_view text) : rest_(text) { advance(); }

std::string_view Lexer::next() {
  const std::string_view token = token_;
  if (token.empty()) {
    reject("more");
  }
  advance();
  return token;
}

bool Lexer::accept(std::string_view token) {
  if (token_ != token) {
    return false;
  }
  advance();
  return true;
}

void Lexer::expect(std::string_view token) {
  if (!accept(token)) {
    reject(concat("`", token, "`"));
  }
}

void Lexer::skip_past(std::string_view token) {
  while (next() != token) {
  }
}

void Lexer::skip_braces() {
  expect("{");
  for (int depth = 1; depth > 0;) {
    const char first = next().front();
    depth += (first == '{') - (first == '}');
  }
}

void Lexer::reject(std::string_view wanted) const {
  fail("Cannot read PTX line ", line_, ": expected ", wanted, ", but found ",
       token_.empty() ? "the end" : concat("`", token_, "`"), ".");
}

void Lexer::skip_blanks() {
  while (!rest_.empty()) {
    size_t length = 1;
    if (rest_.starts_with("//")) {
      length = std::min(rest_.find('\n'), rest_.size());
    } else if (rest_.starts_with("/*")) {
      length = std::min(rest_.find("*/", 2), rest_.size() - 2) + 2;
      line_ += std::count(rest_.begin(), rest_.begin() + length, '\n');
    } else if (rest_.front() == '\n') {
      ++line_;
    } else if (static_cast<unsigned char>(rest_.front()) > ' ') {
      return;
    }
    rest_.remove_prefix(length);
  }
}

size_t Lexer::token_length() const {
  const char first = rest_.front();
  if (first == '"') {
    return std::min(rest_.find('"', 1), rest_.size() - 1) + 1;
  }
  if (first != '.' && !is_name_character(first)) {
    return 1;
  }
  size_t length = 1;
  while (length < rest_.size()) {
    const char c = rest_[length];
    if (is_name_character(c) || (c == '.' && first != '.') ||
        ((c == '-' || c == '+') && awaits_exponent(rest_.substr(0, length)))) {
      ++length;
    } else if (rest_.substr(length).starts_with("::")) {
      length += 2;
    } else {
      break;
    }
  }
  return length;
}

void Lexer::advance() {
  skip_blanks();
  token_ = rest_.substr(0, rest_.empty() ? 0 : token_length());
  rest_.remove_prefix(token_.size());
}

}  // namespace stoker::emulator::ptx
