#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace stoker::emulator::ptx {

/// Splits PTX into tokens: names with their modifiers (`ld.global.u32`), directives (`.reg`),
/// numbers, quoted strings and single punctuation marks. A copy resumes from the same place.
class Lexer {
 public:
  explicit Lexer(std::string_view text = {});

  /// The next token, which is empty at the end.
  std::string_view peek() const { return token_; }
  /// The line of the next token.
  uint32_t line() const { return line_; }

  /// Takes the next token. Throws a `Fault` at the end.
  std::string_view next();
  /// Takes the next token if it is `token`.
  bool accept(std::string_view token);
  void expect(std::string_view token);
  /// Takes tokens up to and including `token`.
  void skip_past(std::string_view token);
  /// Takes a `{` and everything up to its `}`.
  void skip_braces();

  /// Throws a `Fault` that says `wanted` should have come next.
  [[noreturn]] void reject(std::string_view wanted) const;

 private:
  void skip_blanks();
  size_t token_length() const;
  void advance();

  std::string_view rest_;
  std::string_view token_;
  uint32_t line_ = 1;
};

}  // namespace stoker::emulator::ptx
