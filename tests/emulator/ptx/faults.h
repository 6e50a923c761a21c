#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "emulator/ptx/module.h"

namespace stoker::emulator::ptx {

/// A number that messages show in hexadecimal.
struct Hex {
  uint64_t value;
};

void append(std::string& text, std::string_view part);
void append(std::string& text, uint64_t number);
void append(std::string& text, Hex number);

/// Joins text and non-negative numbers.
template <class... Parts>
[[gnu::cold]] std::string concat(const Parts&... parts) {
  std::string text;
  (append(text, parts), ...);
  return text;
}

/// A fault of one lane of the running warp. The scheduler adds who and where that is.
class LaneFault : public Fault {
 public:
  LaneFault(int lane, const std::string& message) : Fault(message), lane_(lane) {}
  int lane() const { return lane_; }

 private:
  int lane_;
};

// NOLINTBEGIN(performance-unnecessary-value-param)
/// These throw the joined parts. They take values, so that a hot caller's can stay in registers.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(Parts... parts) {
  throw Fault(concat(parts...));
}

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail_lane(int lane, Parts... parts) {
  throw LaneFault(lane, concat(parts...));
}

// NOLINTEND(performance-unnecessary-value-param)

/// The C++ name behind a symbol, or the symbol itself if it is not mangled.
std::string demangle(std::string_view symbol);

}  // namespace stoker::emulator::ptx
