#pragma once

#include <driver_types.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace stoker::emulator {

/// Thrown to make the current call of the API return `code`, where real CUDA would.
struct Refusal {
  cudaError_t code;
};

inline void require(bool condition, cudaError_t otherwise = cudaErrorInvalidValue) {
  if (!condition) {
    throw Refusal{otherwise};
  }
}

/// Prints a fault to stderr, and also to where that went at start-up if it was redirected since.
void report(std::string_view fault);

/// Prints a fault and ends the process, so that no caller can ignore it.
[[noreturn]] void fail(std::string_view fault);

std::string hex(uint64_t value);

}  // namespace stoker::emulator
