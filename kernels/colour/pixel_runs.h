#pragma once

#include <stoker/kernels/colour/colour_matrix.h>

// The vectorized loops of this folder, each over adjacent pixels.

namespace stoker::kernels {

/// Applies a matrix to `count` pixels.
using MatrixRun = void (*)(const ColourMatrix& matrix, const void* in, void* out, int64_t count);

/// The loop for these dtypes and numbers of channels. There is always one from float32 to float32,
/// and otherwise it may be null.
MatrixRun find_matrix_run(DType in, int in_channels, DType out, int out_channels);

/// Gives each of `count` pixels three channels: its own three in reverse, or its one thrice.
void rearrange_channels(const uint8_t* in, int in_channels, uint8_t* out, int64_t count);

using ByteTable = std::array<uint8_t, 256>;

/// Replaces each byte of `count` pixels by its entry in its channel's table.
void look_up_channels(const uint8_t* in, uint8_t* out, int64_t count,
                      std::span<const ByteTable> tables);

}  // namespace stoker::kernels
