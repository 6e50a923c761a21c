#include <stoker/operators/define.h>

namespace stoker::operators {

struct PerFrame {
  bool replace = false;

  static void describe(Schema<PerFrame>& schema) {
    schema
        .doc(
            "Names the first axis F, without copying any element. As an argument of an operator on "
            "sequences, the result then gives each frame its own value.")
        .gpu()
        .view()
        .input("data", "At least one axis. Without a layout, the other axes are named *.")
        .arg("replace", &PerFrame::replace, "Rename a first axis that has another name.");
  }

  TensorSpec infer(const TensorSpec& in) const {
    require(in.rank() > 0, "the input is a scalar, but it needs an axis with a value per frame");
    require(replace || in.layout.empty() || is_sequence(in.layout), "the layout ", in.layout,
            " does not start with F; pass replace=True to rename its first axis");
    std::string names(in.layout.names());
    names.resize(in.rank(), '*');
    names[0] = 'F';
    return {in.dtype, in.shape, Layout(names)};
  }

  void run(Sample& sample) const { sample.forward_input(0, 0, sample.input_shape(0)); }
};

template OperatorSchema schema_of<PerFrame>(std::string_view);

}  // namespace stoker::operators
