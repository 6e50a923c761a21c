#pragma once

#include <stoker/kernels/jpeg/huffman.h>

namespace stoker::kernels::jpeg {

/// Passes over AC coefficients several at a time: over all whose codes are in the next `kBits`.
class SkipTable {
 public:
  static constexpr int kBits = 11;

  /// An entry has the bits to pass in its lowest six, so that it can be a shift's operand as it is,
  /// and above them the advance in the block.
  static constexpr int kAdvanceShift = 6;
  /// Added to the advance if the last code ends the block.
  static constexpr int kEndsBlock = 512;
  /// The advance if the first code is too long.
  static constexpr int kUnknown = 256;

  void fill(const HuffmanSpec& spec);

  uint32_t operator[](uint64_t stream) const { return entries_[kSize + (stream >> (64 - kBits))]; }

 private:
  static constexpr size_t kSize = size_t{1} << kBits;

  // A table for each width up to `kBits`, at the offset of its own size.
  std::array<uint16_t, 2 * kSize> entries_;
};

}  // namespace stoker::kernels::jpeg
