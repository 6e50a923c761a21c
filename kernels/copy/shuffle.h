#pragma once

#include <stoker/kernels/copy/copy_plan.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace stoker::kernels {

/// The innermost three axes of a copy; `columns` is the one that a kernel vectorizes.
struct CopyBlock {
  std::byte* out = nullptr;
  const std::byte* in = nullptr;
  int64_t item_bytes = 0;
  CopyAxis rows;
  CopyAxis columns;
  CopyAxis channels;

  /// The input's lowest column in the row after `row`, or in the last. A processor does not foresee
  /// rows that are each read backwards, so they are prefetched from there upwards.
  const std::byte* next_row(int64_t row) const {
    return in + (std::min(row + 1, rows.extent - 1) * rows.in_stride +
                 std::min<int64_t>((columns.extent - 1) * columns.in_stride, 0));
  }
};

/// A matrix to be transposed into a buffer. Each of its lines has `length` adjacent items.
struct Tile {
  const std::byte* in;
  /// Nothing may be read from here on.
  const std::byte* in_end;
  /// Where each line starts, relative to `in`.
  std::span<const int64_t> lines;
  int64_t length;
  int64_t item_bytes;
  /// It has room for both sides rounded up to `kTileGrain` items.
  std::byte* buffer;
  int64_t pitch;
};

inline constexpr int64_t kTileGrain = 16;

// The vector paths of `strided_copy`. Each does nothing if the strides or the instruction set do
// not suit it.

/// Small pixels, reversed or a few bytes apart, into dense rows. A pixel's items are adjacent in
/// the output, and at `offsets` in the input. Takes a block of one channel, copies some leading
/// columns, and returns how many.
int64_t gather_columns(const CopyBlock& block, std::span<const int64_t> offsets);

/// Whether a block turns a few interleaved channels into planes or the other way round, with
/// columns in either order.
bool has_few_channels(const CopyBlock& block);

/// Copies a block that `has_few_channels`, and returns whether it did.
bool transpose_channels(const CopyBlock& block);

/// Returns whether it did.
bool transpose_tile(const Tile& tile);

}  // namespace stoker::kernels
