#pragma once

#include <cstdint>

namespace stoker::kernels::jpeg {

/// One thread's place in coded data, which it reads an aligned word at a time. The byte after each
/// 0xFF is dropped. That undoes stuffing, and leaves one byte of a restart marker.
class DeviceBitReader {
 public:
  /// Starts at bit `position` of `count` words. Past their end it repeats the last.
  __device__ DeviceBitReader(const uint32_t* words, uint32_t count, uint32_t position)
      : words_(words), last_(count - 1), next_(position / 32) {
    // The bytes before the first may be another row's, whose 0xFF says nothing about this one.
    ahead_ = load() & (~0U << (position & 24));
    refill();
    skip(position % 32);
  }

  /// The next 32 bits, the first in the highest. Up to that many may then be skipped.
  __device__ uint32_t peek() {
    refill();
    return static_cast<uint32_t>(stream_ >> 32);
  }

  __device__ void skip(uint32_t bits) {
    stream_ <<= bits;
    count_ -= bits;
  }

  /// Passes the padding at the end of a restart interval, and the marker.
  __device__ void restart() {
    refill();
    skip(count_ % 8 + 8);
  }

 private:
  __device__ uint32_t load() { return __ldg(words_ + min(next_++, last_)); }

  __device__ void append(uint32_t value, uint32_t bits) {
    count_ += bits;
    stream_ |= uint64_t{value} << (64 - count_);
  }

  __device__ void refill() {
    while (count_ < 32) {
      uint32_t word = ahead_;
      ahead_ = load();  // A word early, which hides its latency.
      const bool has_ff = ((~word - 0x01010101U) & word & 0x80808080U) != 0;
      if (!has_ff && !follows_ff_) {
        append(__byte_perm(word, 0, 0x0123), 32);
        continue;
      }
#pragma unroll 1
      for (int i = 0; i < 4; ++i, word >>= 8) {
        if (!follows_ff_) {
          append(word & 0xFF, 8);
        }
        follows_ff_ = !follows_ff_ && (word & 0xFF) == 0xFF;
      }
    }
  }

  const uint32_t* words_;
  uint32_t last_;
  uint32_t next_;
  uint32_t ahead_ = 0;
  uint64_t stream_ = 0;
  uint32_t count_ = 0;
  bool follows_ff_ = false;
};

}  // namespace stoker::kernels::jpeg
