#pragma once

#include <stoker/kernels/warp/warp.h>

namespace stoker::kernels {

/// A dense copy of the input that a block of the output reads, with the border written out. A
/// position that is clamped to it gives the right value, so the loops over pixels check nothing.
struct WarpPatch {
  /// The bytes that may be read after the last pixel.
  static constexpr int64_t kSlack = 64;

  /// Plans the copy for `out`, a box of (depth, height, width).
  WarpPatch(const WarpTask& task, const Box& out);

  /// As a float, since the plan may be too large to carry out.
  double size_bytes() const;

  /// Makes the copy, which must be less than 2 GiB.
  void load(const WarpTask& task, Scratchpad& scratchpad);

  /// In the input's coordinates. It reaches at most two pixels outside.
  Box box;
  /// The task's own if it copies. Otherwise float32, or uint8 for up to four channels of uint8.
  DType dtype;
  int64_t channels;
  int64_t pixel_bytes;

  // Set by `load`.
  const std::byte* data = nullptr;
  int32_t strides[3] = {};
  /// The greatest index that the first of a pixel's taps may have.
  int32_t last[3] = {};
};

/// Sets `count` elements of `size` bytes to the first bytes of `value`.
void repeat_element(std::byte* out, uint64_t value, int64_t size, int64_t count);

}  // namespace stoker::kernels
