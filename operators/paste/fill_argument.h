#pragma once

#include <stoker/pipeline/schema.h>

namespace stoker::operators {

/// A base for operators that fill part of their output with a colour.
struct FillArgument {
  PerSample<Tensor> fill_value;

  static constexpr std::string_view kFillDoc =
      "One number, or one for each channel, which the dtype must hold. Integer dtypes drop "
      "fractions. By default, 0.";

  /// For `infer`: throws if a constant cannot suit `out`.
  void check_fill(const TensorSpec& out) const;

  /// A view of `shape` on the sample's device that is the colour everywhere.
  StridedView fill_view(Sample& sample, const Shape& shape) const;
};

}  // namespace stoker::operators
