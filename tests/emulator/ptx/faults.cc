#include "emulator/ptx/faults.h"

#include <cxxabi.h>

#include <array>
#include <charconv>
#include <cstdlib>
#include <memory>

namespace stoker::emulator::ptx {

void append(std::string& text, std::string_view part) { text += part; }

void append(std::string& text, uint64_t number) { text += std::to_string(number); }

void append(std::string& text, Hex number) {
  std::array<char, 16> digits{};
  char* end = std::to_chars(digits.data(), digits.data() + digits.size(), number.value, 16).ptr;
  text.append("0x").append(digits.data(), end);
}

std::string demangle(std::string_view symbol) {
  std::string mangled(symbol);
  if (!symbol.starts_with("_Z")) {
    return mangled;
  }
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : mangled;
}

}  // namespace stoker::emulator::ptx
