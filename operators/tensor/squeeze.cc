#include <stoker/operators/define.h>
#include <stoker/operators/tensor/axis_arguments.h>

#include <algorithm>

namespace stoker::operators {

struct Squeeze : AxisArguments {
  static void describe(Schema<Squeeze>& schema) {
    schema.doc("Removes axes of extent 1, without copying any element.")
        .gpu()
        .view()
        .input("data", "Any dtype and layout.");
    describe_axes(schema, "The axes to remove. A sample that stays empty may lose longer ones.");
  }

  void validate() const {
    validate_axes();
    require(axes_given(), "say which axes to remove, with 'axes' or 'axis_names'");
  }

  TensorSpec infer(const TensorSpec& in) const {
    const Shape removed = find_axes(in.rank(), in.layout);
    TensorSpec out{in.dtype};
    std::string names;
    for (int axis = 0; axis < in.rank(); ++axis) {
      if (std::ranges::count(removed, axis) == 0) {
        out.shape.push_back(in.shape[axis]);
        names += in.layout.names().substr(in.layout.empty() ? 0 : axis, 1);
      }
    }
    out.layout = Layout(names);
    const bool may_stay_empty = std::ranges::any_of(out.shape, [](int64_t n) { return n <= 0; });
    for (const int64_t axis : removed) {
      require(may_stay_empty || in.shape[axis] == 1 || in.shape[axis] == kUnknownExtent,
              "cannot remove axis ", axis, " of the shape ", in.shape,
              ", as its extent is not 1; take one element of it with a subscript");
    }
    return out;
  }

  void run(Sample& sample) const {
    const TensorSpec& spec = sample.input_spec(0);
    sample.forward_input(0, 0, infer({spec.dtype, sample.input_shape(0), spec.layout}).shape);
  }
};

template OperatorSchema schema_of<Squeeze>(std::string_view);

}  // namespace stoker::operators
