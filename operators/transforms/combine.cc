#include <stoker/operators/transforms/transform_arguments.h>

namespace stoker::operators {

struct CombineTransforms : TransformArguments {
  static void describe(Schema<CombineTransforms>& schema) {
    schema.doc("Returns the matrix that applies each of the given transforms in turn.")
        .input("transforms", "Matrices of shape (n, n + 1), or sequences of them.")
        .variadic()
        .arg("reverse_order", &TransformArguments::reverse_order, "Apply the last one first.");
  }

  TensorSpec infer(const InputSpecs& inputs) const {
    return transform_spec(inputs, {}, std::nullopt);
  }

  void run(Sample& sample) const { output_transform(sample, {}, std::nullopt); }
};

template OperatorSchema schema_of<CombineTransforms>(std::string_view);

}  // namespace stoker::operators
