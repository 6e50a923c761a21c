#include <stoker/operators/define.h>
#include <stoker/operators/tensor/axis_arguments.h>

#include <algorithm>

namespace stoker::operators {

struct ExpandDims {
  std::vector<int64_t> axes;
  Layout new_axis_names;

  static void describe(Schema<ExpandDims>& schema) {
    schema.doc("Inserts axes of extent 1, without copying any element.")
        .gpu()
        .view()
        .input("data", "Any dtype and layout.")
        .required_arg("axes", &ExpandDims::axes,
                      "Where the new axes are in the output, negative ones counting from its last.")
        .arg("new_axis_names", &ExpandDims::new_axis_names,
             "A letter for each of `axes`. Without them, the output has no layout.");
  }

  void validate() const {
    require(new_axis_names.empty() || new_axis_names.size() == std::ssize(axes),
            "'new_axis_names' is ", new_axis_names, ", but 'axes' is ", axes,
            "; give one letter for each axis");
  }

  TensorSpec infer(const TensorSpec& in) const {
    require(in.rank() + std::ssize(axes) <= kMaxRank, "cannot add ", axes.size(), " axes to ",
            in.rank(), ": a sample has at most ", kMaxRank);
    const Shape shape = expanded(in.shape);
    if (new_axis_names.empty()) {
      return {in.dtype, shape, axes.empty() ? in.layout : Layout()};
    }
    require(in.layout.size() == in.rank(), "'new_axis_names' is ", new_axis_names,
            ", but the input has no layout to add to; give it one, or leave the names out");
    const Shape added = axes_by_number(axes, shape.rank());
    std::string names;
    for (int axis = 0, old = 0; axis < shape.rank(); ++axis) {
      const auto index = static_cast<int>(std::ranges::find(added, axis) - added.begin());
      names += index < added.rank() ? new_axis_names[index] : in.layout[old++];
    }
    return {in.dtype, shape, Layout(names)};
  }

  void run(Sample& sample) const { sample.forward_input(0, 0, expanded(sample.input_shape(0))); }

 private:
  Shape expanded(Shape shape) const {
    const int rank = shape.rank() + static_cast<int>(axes.size());
    const Shape added = axes_by_number(axes, rank);
    for (int axis = 0; axis < rank; ++axis) {
      if (std::ranges::count(added, axis) != 0) {
        shape.insert(axis, 1);
      }
    }
    return shape;
  }
};

template OperatorSchema schema_of<ExpandDims>(std::string_view);

}  // namespace stoker::operators
