#include <stoker/kernels/copy/copy_task.h>
#include <stoker/operators/define.h>
#include <stoker/operators/tensor/reshape_arguments.h>

namespace stoker::operators {

struct Reshape : ReshapeArguments {
  static void describe(Schema<Reshape>& schema) {
    schema.doc("Gives the same elements another shape or layout, without copying them.");
    describe_reshape(schema);
  }

  void run(Sample& sample) const { sample.forward_input(0, 0, new_shape(sample)); }
};

struct Reinterpret : ReshapeArguments {
  static void describe(Schema<Reinterpret>& schema) {
    schema.doc(
        "Gives the same bytes another dtype, shape or layout. They are copied only if they are not "
        "aligned for the new dtype.");
    describe_reshape(schema);
    schema.arg("dtype", &Reinterpret::dtype,
               "The output's dtype. Without a new shape, the last axis is resized to suit it.");
  }

  void run(Sample& sample) const {
    const Shape extents = new_shape(sample);
    const ConstTensorView in = sample.input(0);
    if (reinterpret_cast<uintptr_t>(in.data) % size_of(sample.output_spec(0).dtype) == 0) {
      sample.forward_input(0, 0, extents);
    } else {
      const TensorView out{sample.output(0, extents).data, in.dtype, in.shape};
      sample.submit(kernels::CopyTask{in, out});
    }
  }
};

template OperatorSchema schema_of<Reshape>(std::string_view);
template OperatorSchema schema_of<Reinterpret>(std::string_view);

}  // namespace stoker::operators
