#include <stoker/operators/tensor/join_rules.h>

#include <stoker/kernels/copy/join.h>
#include <stoker/operators/tensor/axis_arguments.h>

namespace stoker::operators {
namespace {

/// Extents may be unknown, and the result has all that any input knows.
Shape joined_shape(const JoinAxis& join, int count, FunctionRef<const Shape&(int)> shape_of) {
  Shape shape = shape_of(0);
  for (int axis = 0; axis < shape.rank(); ++axis) {
    int witness = 0;
    for (int input = 1; input < count; ++input) {
      const int64_t extent = shape_of(input)[axis];
      int64_t& joined = shape[axis];
      if (axis == join.axis && !join.is_new) {
        const bool is_known = joined != kUnknownExtent && extent != kUnknownExtent;
        joined = is_known ? Shape{joined + extent}.volume() : kUnknownExtent;
      } else if (joined == kUnknownExtent) {
        joined = extent;
        witness = input;
      } else if (extent != kUnknownExtent && extent != joined) {
        throw ArgumentError("on axis ", axis, ", input ", witness, " has the extent ", joined,
                            " and input ", input, " has ", extent, "; the shapes must be equal",
                            join.is_new ? "" : concat(" except on axis ", join.axis));
      }
    }
  }
  if (join.is_new) {
    shape.insert(join.axis, count);
  }
  return shape;
}

}  // namespace

JoinAxis JoinAxis::resolve(int64_t axis, int rank, bool is_new) {
  return {static_cast<int>(axes_by_number(std::array{axis}, rank)[0]), is_new};
}

TensorSpec JoinAxis::infer(const InputSpecs& inputs) const {
  const TensorSpec& first = inputs[0];
  for (int input = 1; input < inputs.size(); ++input) {
    require(inputs[input].dtype == first.dtype, "input 0 is ", first.dtype, " and input ", input,
            " is ", inputs[input].dtype, "; cast them to one dtype");
    require(inputs[input].rank() == first.rank(), "input 0 has ", first.rank(), " axes and input ",
            input, " has ", inputs[input].rank(), "; all must have the same number");
  }
  const auto shape_of = [&](int input) -> const Shape& { return inputs[input].shape; };
  return {first.dtype, joined_shape(*this, inputs.size(), shape_of), {}};
}

void JoinAxis::run(Sample& sample) const {
  const int count = sample.input_count();
  const auto shape_of = [&](int input) -> const Shape& { return sample.input_shape(input); };
  const TensorView out = sample.output(0, joined_shape(*this, count, shape_of));
  if (out.size() == 0) {
    return;
  }
  const int64_t rows = out.shape.slice(0, axis).volume();
  const std::span parts = sample.storage().allocate<kernels::JoinInput>(count);
  for (int input = 0; input < count; ++input) {
    const ConstTensorView in = sample.input(input);
    parts[input] = {in.data, in.size_bytes() / rows};
  }
  sample.submit(kernels::JoinTask{parts, rows, out.data});
}

Layout first_layout(const InputSpecs& inputs, bool must_agree) {
  Layout first;
  for (int input = 0; input < inputs.size(); ++input) {
    const Layout& layout = inputs[input].layout;
    if (first.empty()) {
      first = layout;
    }
    require(!must_agree || layout.empty() || layout == first, "the inputs have the layouts ", first,
            " and ", layout, "; with 'axis_name' they must agree");
  }
  return first;
}

void check_axis_name(const std::optional<Layout>& name) {
  require(!name || name->size() == 1, "'axis_name' must be one letter, but is ",
          name.value_or(Layout()));
}

}  // namespace stoker::operators
