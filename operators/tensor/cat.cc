#include <stoker/operators/define.h>
#include <stoker/operators/tensor/join_rules.h>

namespace stoker::operators {

struct Cat {
  std::optional<int> axis;
  std::optional<Layout> axis_name;

  static void describe(Schema<Cat>& schema) {
    schema
        .doc(
            "Joins the inputs along an axis that they have. The output has the layout of the "
            "first input that has one.")
        .gpu()
        .input("data", "Tensors of one dtype, whose shapes are equal on all other axes.")
        .variadic()
        .arg("axis", &Cat::axis, "A negative one counts from the last. By default, 0.")
        .arg("axis_name", &Cat::axis_name, "`axis` as a letter of the layout.");
  }

  void validate() const {
    require(!axis || !axis_name, "give 'axis' or 'axis_name', not both");
    check_axis_name(axis_name);
  }

  TensorSpec infer(const InputSpecs& inputs) const {
    require(inputs[0].rank() > 0, "scalars have no axis to be joined along; use 'stack'");
    const Layout layout = first_layout(inputs, axis_name.has_value());
    TensorSpec out = join_axis(inputs[0].rank(), layout).infer(inputs);
    out.layout = layout;
    return out;
  }

  bool reorder_axes(const Shape& order) {
    if (order.rank() > 0 && !axis_name) {
      axis = static_cast<int>(std::ranges::find(order, join_axis(order.rank(), {}).axis) -
                              order.begin());
    }
    return true;
  }

  void run(Sample& sample) const {
    const TensorSpec& out = sample.output_spec(0);
    join_axis(out.rank(), out.layout).run(sample);
  }

 private:
  JoinAxis join_axis(int rank, const Layout& layout) const {
    if (!axis_name) {
      return JoinAxis::resolve(axis.value_or(0), rank, false);
    }
    require(layout.contains((*axis_name)[0]), "'axis_name' is ", *axis_name,
            ", which is not in the inputs' layout ", layout, "; give 'axis' instead");
    return {layout.find((*axis_name)[0]), false};
  }
};

template OperatorSchema schema_of<Cat>(std::string_view);

}  // namespace stoker::operators
