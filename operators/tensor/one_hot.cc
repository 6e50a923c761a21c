#include <stoker/kernels/copy/copy_task.h>
#include <stoker/kernels/lookup/lookup.h>
#include <stoker/operators/define.h>
#include <stoker/operators/tensor/axis_arguments.h>
#include <stoker/operators/tensor/exact_values.h>

#include <algorithm>

namespace stoker::operators {

struct OneHot {
  int64_t num_classes = 0;
  std::optional<int64_t> axis;
  Layout axis_name;
  DType dtype = DType::Float32;
  std::optional<Tensor> on_value;
  std::optional<Tensor> off_value;

  static void describe(Schema<OneHot>& schema) {
    schema.doc("Adds an axis of classes, along which each label marks its own.")
        .gpu()
        .moves_axes()
        .input("labels", "Whole numbers from 0 to `num_classes` - 1, of any dtype.")
        .required_arg("num_classes", &OneHot::num_classes, "The extent of the new axis.")
        .arg("axis", &OneHot::axis,
             "Where the new axis is in the output, negative counting from its last. By default it "
             "is last, and the only one if every sample is known to be one label.")
        .arg("axis_name", &OneHot::axis_name,
             "A letter for the new axis. Without it, the output has no layout.")
        .arg("dtype", &OneHot::dtype, "The output's dtype, which must hold both values.")
        .arg("on_value", &OneHot::on_value, "The value for a label's class. By default, 1.")
        .arg("off_value", &OneHot::off_value, "The value for the other classes. By default, 0.");
  }

  void validate() {
    require(num_classes > 0, "'num_classes' must be positive, but is ", num_classes);
    require(axis_name.size() <= 1, "'axis_name' must be one letter, but is ", axis_name);
    on_value = exact_scalar(on_value, 1, dtype, "'on_value'", Fractions::Refuse);
    off_value = exact_scalar(off_value, 0, dtype, "'off_value'", Fractions::Refuse);
  }

  TensorSpec infer(const TensorSpec& in) const {
    if (!axis && std::ranges::count(in.shape, 1) == in.rank()) {
      return {dtype, {num_classes}, axis_name};
    }
    const int position = new_axis(in.rank() + 1);
    TensorSpec out{dtype, in.shape};
    out.shape.insert(position, num_classes);
    if (!axis_name.empty()) {
      require(in.layout.size() == in.rank(), "'axis_name' is ", axis_name,
              ", but the input has no layout to add to; give it one, or leave the name out");
      const std::string_view names = in.layout.names();
      out.layout = Layout(concat(names.substr(0, position), axis_name[0], names.substr(position)));
    }
    return out;
  }

  void run(Sample& sample) const {
    const ConstTensorView labels = sample.input(0);
    const int rank = sample.output_spec(0).rank();
    const int position = new_axis(rank);
    Shape shape = labels.shape.slice(0, rank - 1);
    shape.insert(position, num_classes);
    const TensorView out = sample.output(0, shape);
    const StridedView background(sample.to_device(off_value->view()).data, dtype, shape,
                                 Strides::filled(rank, 0));
    sample.submit(kernels::CopyTask{background, out});
    sample.submit(kernels::MarkLabelsTask{labels, on_value->view().data, position, out});
  }

 private:
  int new_axis(int rank) const {
    return static_cast<int>(axes_by_number(std::array{axis.value_or(-1)}, rank)[0]);
  }
};

template OperatorSchema schema_of<OneHot>(std::string_view);

}  // namespace stoker::operators
