#pragma once

#include <stoker/kernels/copy/copy_plan.h>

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
};

// The vector paths of `strided_copy`. Each copies some leading columns of a block and returns how
// many, which is zero if the strides or the instruction set do not suit it.

/// Small items, reversed or a few bytes apart, into dense rows. Takes a block of one channel.
int64_t gather_columns(const CopyBlock& block);

/// Interleaved channels into planes or the other way round, with columns in either order.
int64_t transpose_channels(const CopyBlock& block);

}  // namespace stoker::kernels
