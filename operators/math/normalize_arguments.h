#pragma once

#include <stoker/kernels/normalize/normalize.h>
#include <stoker/operators/tensor/axis_arguments.h>

namespace stoker::operators {

/// The arguments and shape rules of `normalize`, on any device.
struct NormalizeArguments : AxisArguments {
  bool batch = false;
  PerSample<Tensor> mean;
  PerSample<Tensor> stddev;
  int ddof = 0;
  double epsilon = 0;
  double scale = 1;
  double shift = 0;
  DType dtype = DType::Float32;

  void validate() const;
  TensorSpec infer(const InputSpecs& inputs) const;

  bool reorder_axes(const Shape& order);

  /// Whether a statistic is computed across samples.
  bool needs_batch() const { return batch && !(mean.given() && stddev.given()); }

  /// One sample's task, but for its input and output.
  kernels::NormalizeTask task(Sample& sample) const;

 private:
  struct Shapes {
    Shape kept;
    std::optional<Shape> mean;
    std::optional<Shape> stddev;
  };

  Shapes align(const Shape& in, const Layout& layout, std::optional<Shape> mean_shape,
               std::optional<Shape> stddev_shape) const;
};

}  // namespace stoker::operators
