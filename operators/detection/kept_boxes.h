#pragma once

#include <stoker/operators/detection/crop_search.h>
#include <stoker/pipeline/sample.h>

namespace stoker::operators {

/// Outputs the boxes that `window` keeps, relative to it, or with no window `rows` as they are.
/// `boxes` is what `format` read from those. Returns the indices of the kept ones, in the
/// scratchpad.
std::span<const int32_t> output_kept_boxes(Sample& sample, int output, const ConstTensorView& rows,
                                           std::span<const RelativeBox> boxes,
                                           const BoxFormat& format, const CropSearch& search,
                                           const std::optional<CropWindow>& window);

/// Outputs these entries of the first axis of `values`.
void output_kept_rows(Sample& sample, int output, const ConstTensorView& values,
                      std::span<const int32_t> kept);

/// What that gives for an input.
TensorSpec kept_rows_spec(const TensorSpec& values);

}  // namespace stoker::operators
