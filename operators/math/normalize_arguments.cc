#include <stoker/operators/math/normalize_arguments.h>

#include <stoker/kernels/reduce/reduce_plan.h>
#include <stoker/operators/math/reduction_statistics.h>

#include <cmath>

namespace stoker::operators {
namespace {

// A deviation from another node may be NaN or infinite, as the data that it came from may be.
void check_not_negative(const ConstTensorView& deviations) {
  for (int64_t index = 0, count = deviations.size(); index < count; ++index) {
    const auto value = deviations.get<double>(index);
    require(std::isnan(value) || value >= 0, "'stddev' must not be negative, but holds ", value);
  }
}

void check_finite(std::string_view name, const ConstTensorView& values) {
  for (int64_t index = 0, count = values.size(); index < count; ++index) {
    const auto value = values.get<double>(index);
    require(std::isfinite(value), "'", name, "' must be finite, but holds ", value);
  }
}

std::optional<Shape> shape_of(const PerSample<Tensor>& argument, const InputSpecs& inputs) {
  if (!argument.given()) {
    return std::nullopt;
  }
  return argument.is_constant() ? argument.constant().shape() : inputs[argument].shape;
}

}  // namespace

void NormalizeArguments::validate() const {
  validate_axes();
  require(std::isfinite(scale) && std::isfinite(shift),
          "'scale' and 'shift' must be finite, but are ", scale, " and ", shift);
  require(std::isfinite(epsilon) && epsilon >= 0,
          "'epsilon' must be finite and not negative, but is ", epsilon);
  require(dtype != DType::Bool, "'dtype' must be a type of number, but is bool");
  check_finite("mean", mean.constant().view());
  check_finite("stddev", stddev.constant().view());
  check_not_negative(stddev.constant().view());
  require(!needs_batch() || (mean.is_constant() && stddev.is_constant()), "with batch=True, '",
          mean.is_constant() ? "stddev" : "mean",
          "' cannot differ between samples; give a constant, or leave out 'batch'");
}

TensorSpec NormalizeArguments::infer(const InputSpecs& inputs) const {
  const TensorSpec& in = inputs[0];
  find_axes(in.rank(), in.layout);
  const auto mean_shape = shape_of(mean, inputs);
  const auto stddev_shape = shape_of(stddev, inputs);
  if (in.shape.is_known() && mean_shape.value_or(Shape()).is_known() &&
      stddev_shape.value_or(Shape()).is_known()) {
    align(in.shape, in.layout, mean_shape, stddev_shape);
  }
  return {dtype, in.shape, in.layout};
}

bool NormalizeArguments::reorder_axes(const Shape& order) {
  if (mean.constant().shape().volume() > 1 || stddev.constant().shape().volume() > 1) {
    return false;
  }
  renumber_axes(order);
  return true;
}

NormalizeArguments::Shapes NormalizeArguments::align(const Shape& in, const Layout& layout,
                                                     std::optional<Shape> mean_shape,
                                                     std::optional<Shape> stddev_shape) const {
  const Shape reduced = find_axes(in.rank(), layout);
  Shape kept = kernels::kept_shape(in, reduced);
  const auto place = [&](std::string_view name, std::optional<Shape>& shape) {
    if (!shape) {
      return;
    }
    const Shape aligned = align_statistic(name, *shape, in, axes_given() ? &reduced : nullptr);
    if (axes_given()) {
      check_constant_along(name, *shape, aligned, reduced);
    }
    for (int axis = 0; axis < in.rank(); ++axis) {
      kept[axis] = aligned[axis] == 1 ? kept[axis] : aligned[axis];
    }
    shape = aligned;
  };
  place("'mean'", mean_shape);
  place("'stddev'", stddev_shape);
  return {kept, mean_shape, stddev_shape};
}

kernels::NormalizeTask NormalizeArguments::task(Sample& sample) const {
  kernels::NormalizeTask task{.ddof = ddof, .epsilon = epsilon, .scale = scale, .shift = shift};
  std::optional<Shape> mean_shape;
  std::optional<Shape> stddev_shape;
  if (mean.given()) {
    mean_shape = task.mean.emplace(mean(sample)).shape;
  }
  if (stddev.given()) {
    stddev_shape = task.stddev.emplace(stddev(sample)).shape;
  }
  if (!stddev.is_constant()) {
    check_not_negative(*task.stddev);
  }
  const Shapes shapes =
      align(sample.input_shape(0), sample.input_spec(0).layout, mean_shape, stddev_shape);
  task.kept = shapes.kept;
  if (task.mean) {
    task.mean->shape = *shapes.mean;
  }
  if (task.stddev) {
    task.stddev->shape = *shapes.stddev;
  }
  return task;
}

}  // namespace stoker::operators
