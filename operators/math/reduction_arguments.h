#pragma once

#include <stoker/kernels/reduce/reduce.h>
#include <stoker/operators/tensor/axis_arguments.h>

namespace stoker::operators {

/// The arguments and shape rules that all reductions share, on any device.
struct ReductionArguments : AxisArguments {
  kernels::Reduction reduction = kernels::Reduction::Sum;
  bool keep_dims = false;
  /// Only some reductions offer these two.
  std::optional<DType> dtype;
  int ddof = 0;

  template <class Op>
  static void describe_reduction(Schema<Op>& schema) {
    describe_axes(schema, "The axes to reduce: all by default, and none if the list is empty.");
    schema.arg("keep_dims", &ReductionArguments::keep_dims,
               "Keep each reduced axis, with an extent of 1.");
  }

  void validate() const;
  TensorSpec infer(const InputSpecs& inputs) const;
  bool reorder_axes(const Shape& order);

  /// Allocates the sample's output.
  kernels::ReduceTask task(Sample& sample) const;
};

}  // namespace stoker::operators
