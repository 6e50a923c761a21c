#pragma once

#include <stoker/kernels/colour/colour_matrix.h>
#include <stoker/pipeline/per_sample.h>

// What the operators that apply a `ColourMatrix` share.

namespace stoker::operators {

/// Throws unless colours can be computed in `dtype`, which it calls `what`.
void check_colour_dtype(DType dtype, std::string_view what);

/// The layout of an image, volume or sequence whose last axis has so many `channels`. Throws if the
/// input is anything else, as far as its extents are known.
Layout interleaved_layout(const TensorSpec& in, int64_t channels);

/// The same check for one sample's shape.
void check_interleaved_channels(const Shape& shape, int64_t channels);

/// Returns `value` if it is finite, and otherwise throws an error that names the argument.
double finite_argument(std::string_view name, double value);

/// Makes the output by applying each frame's matrix to its pixels, which then have `out_channels`.
/// If that is empty, each element is a pixel of one channel. Only the regions in use are computed.
void map_colours(Sample& sample, std::optional<int64_t> out_channels,
                 FunctionRef<kernels::ColourMatrix(const Frame&)> matrix_of);

}  // namespace stoker::operators
