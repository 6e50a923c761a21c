#include <stoker/operators/define.h>

namespace stoker::operators {

struct PythonFunction {
  static constexpr OperatorKind kKind = OperatorKind::External;

  int num_outputs = 1;

  static void describe(Schema<PythonFunction>& schema) {
    schema.doc("Gives its inputs to a function that Python holds.")
        .optional_input("data", "The function's arguments.")
        .on_host()
        .variadic()
        .random()
        .arg("num_outputs", &PythonFunction::num_outputs, "The number of values that it returns.");
  }

  void validate() const {
    require(num_outputs > 0, "'num_outputs' must be at least 1, but is ", num_outputs);
  }

  int output_count() const { return num_outputs; }
  std::vector<TensorSpec> infer() const { return {}; }
};

template OperatorSchema schema_of<PythonFunction>(std::string_view);

}  // namespace stoker::operators
