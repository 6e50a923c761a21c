#pragma once

#include <bit>
#include <cstdint>

namespace stoker::kernels {

/// Divides by a number that is fixed on the host, with a multiplication and a shift. A GPU has no
/// instruction for it. The divisor is from 1 to 2^31, and dividends are below 2^31.
class FastDivisor {
 public:
  constexpr FastDivisor() = default;

  constexpr explicit FastDivisor(int64_t divisor)
      : divisor_(static_cast<uint32_t>(divisor)), shift_(std::bit_width(divisor_ - 1)) {
    const uint64_t excess = (uint64_t{1} << shift_) - divisor_;
    multiplier_ = static_cast<uint32_t>((excess << 32) / divisor_ + 1);
  }

  constexpr uint32_t divisor() const { return divisor_; }

  constexpr uint32_t quotient(uint32_t dividend) const {
    return (static_cast<uint32_t>((uint64_t{dividend} * multiplier_) >> 32) + dividend) >> shift_;
  }

  /// Returns the remainder, and leaves the quotient in `dividend`.
  constexpr uint32_t split(uint32_t& dividend) const {
    const uint32_t whole = dividend;
    dividend = quotient(whole);
    return whole - dividend * divisor_;
  }

 private:
  uint32_t divisor_ = 1;
  uint32_t shift_ = 0;
  uint32_t multiplier_ = 1;
};

}  // namespace stoker::kernels
