#include <stoker/operators/define.h>
#include <stoker/operators/tensor/join_rules.h>

namespace stoker::operators {

struct Stack {
  int axis = 0;
  std::optional<Layout> axis_name;

  static void describe(Schema<Stack>& schema) {
    schema.doc("Joins the inputs along a new axis.")
        .gpu()
        .input("data", "Tensors of one dtype and shape.")
        .variadic()
        .arg("axis", &Stack::axis,
             "The new axis' place in the output. A negative one counts from the last.")
        .arg("axis_name", &Stack::axis_name,
             "The new axis' letter. Without it, the output has no layout.")
        .moves_axes();
  }

  void validate() const { check_axis_name(axis_name); }

  TensorSpec infer(const InputSpecs& inputs) const {
    const JoinAxis join = JoinAxis::resolve(axis, inputs[0].rank() + 1, true);
    TensorSpec out = join.infer(inputs);
    if (axis_name) {
      std::string names(first_layout(inputs, true).names());
      require(std::ssize(names) == inputs[0].rank(), "'axis_name' is ", *axis_name,
              ", but the inputs have no layout to add it to; give them one, or leave it out");
      out.layout = Layout(names.insert(join.axis, axis_name->names()));
    }
    return out;
  }

  void run(Sample& sample) const {
    JoinAxis::resolve(axis, sample.output_spec(0).rank(), true).run(sample);
  }
};

template OperatorSchema schema_of<Stack>(std::string_view);

}  // namespace stoker::operators
