#pragma once

#include <cstdint>

namespace stoker {

/// A pseudo-random permutation of [0, size) that takes constant time and memory at any size.
class Permutation {
 public:
  Permutation(int64_t size, uint64_t key);

  /// The index at `position`, which must be in [0, size).
  int64_t operator[](int64_t position) const;

 private:
  uint64_t encrypt(uint64_t value) const;

  uint64_t size_;
  uint64_t key_;
  int half_bits_;
};

}  // namespace stoker
