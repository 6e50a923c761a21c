#include <stoker/operators/math/reduction_arguments.h>

#include <stoker/operators/math/reduction_statistics.h>

namespace stoker::operators {
namespace {

using kernels::Reduction;

DType default_dtype(Reduction reduction, DType in) {
  if (reduction == Reduction::Min || reduction == Reduction::Max) {
    return in;
  }
  if (reduction == Reduction::Sum && !is_floating(in)) {
    return is_unsigned_integer(in) ? DType::UInt64 : DType::Int64;
  }
  return in == DType::Float64 ? in : DType::Float32;
}

// The shape that a given mean has among the input's axes.
Shape mean_shape(const Shape& given, const Shape& in, const Shape& axes) {
  const Shape shape = align_statistic("the mean", given, in, &axes);
  check_constant_along("the mean", given, shape, axes);
  return shape;
}

}  // namespace

void ReductionArguments::validate() const {
  validate_axes();
  require(dtype != DType::Bool, "'dtype' must be a type of number, but is bool");
}

TensorSpec ReductionArguments::infer(const InputSpecs& inputs) const {
  const TensorSpec& in = inputs[0];
  const Shape reduced = find_axes(in.rank(), in.layout);
  if (inputs.size() > 1 && inputs[1].shape.is_known() && in.shape.is_known()) {
    mean_shape(inputs[1].shape, in.shape, reduced);
  }
  const DType out_dtype = dtype.value_or(default_dtype(reduction, in.dtype));
  if (keep_dims) {
    return {out_dtype, kernels::kept_shape(in.shape, reduced), in.layout};
  }
  std::string names;
  for (int axis = 0; axis < in.layout.size(); ++axis) {
    if (std::ranges::count(reduced, axis) == 0) {
      names += in.layout[axis];
    }
  }
  return {out_dtype, without_axes(in.shape, reduced), Layout(names)};
}

bool ReductionArguments::reorder_axes(const Shape& order) {
  if (keep_dims) {
    renumber_axes(order);
  }
  return keep_dims;
}

kernels::ReduceTask ReductionArguments::task(Sample& sample) const {
  const ConstTensorView in = sample.input(0);
  const Shape reduced = find_axes(in.shape.rank(), sample.input_spec(0).layout);
  ConstTensorView mean;
  if (sample.input_count() > 1) {
    mean = sample.input(1);
    mean.shape = mean_shape(mean.shape, in.shape, reduced);
  }
  const Shape kept = kernels::kept_shape(in.shape, reduced);
  TensorView out = sample.output(0, keep_dims ? kept : without_axes(kept, reduced));
  out.shape = kept;
  return {reduction, in, out, mean, ddof};
}

}  // namespace stoker::operators
