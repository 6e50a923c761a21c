#include "emulator/runtime/errors.h"

#include <array>
#include <charconv>
#include <cstdio>
#include <cstdlib>

namespace stoker::emulator {

void report(std::string_view fault) {
  std::fprintf(stderr, "GPU emulator: %.*s\n", static_cast<int>(fault.size()), fault.data());
}

void fail(std::string_view fault) {
  // What a test runner has printed says which test this is.
  std::fflush(stdout);
  report(fault);
  std::_Exit(EXIT_FAILURE);
}

std::string hex(uint64_t value) {
  std::array<char, 18> text{'0', 'x'};
  return {text.data(), std::to_chars(&text[2], text.data() + text.size(), value, 16).ptr};
}

}  // namespace stoker::emulator
