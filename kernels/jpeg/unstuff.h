#pragma once

#include <stoker/kernels/codecs/bytes.h>

namespace stoker::kernels::jpeg {

/// How far `unstuff` may read and write beyond what it was asked for.
inline constexpr size_t kUnstuffSlack = 64;

struct Unstuffed {
  size_t size;  ///< Of the output.
  size_t stop;  ///< Where the input was left: at a marker, or else at or after `end`.
};

/// Copies coded data from `begin` to `end` of `file`, or to the first marker, without the zero that
/// follows each 0xFF. Nothing outside `file` is read.
Unstuffed unstuff(Bytes file, size_t begin, size_t end, uint8_t* out);

/// The number of 0xFF bytes, which is how much longer `bytes` were before `unstuff`.
size_t count_stuffing(Bytes bytes);

}  // namespace stoker::kernels::jpeg
