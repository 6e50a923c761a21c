#include <stoker/kernels/copy/copy_task.h>
#include <stoker/operators/define.h>

namespace stoker::operators {

/// What `cast` and `cast_like` share.
struct Conversion {
  bool reorder_axes(const Shape& /*order*/) { return true; }

  void run(Sample& sample) const {
    sample.output_by_region(0, sample.input_shape(0),
                            [](Sample& self, const Box& box, TensorView out) {
                              self.submit(kernels::CopyTask{self.input_region(0, box), out});
                            });
  }
};

struct Cast : Conversion {
  DType dtype = DType::Float32;

  static void describe(Schema<Cast>& schema) {
    schema
        .doc(
            "Converts to another dtype. To an integer, it rounds half away from zero and "
            "saturates, "
            "and NaN gives 0. To bool, anything but zero is true.")
        .gpu()
        .in_place()
        .input("data", "Any dtype and layout.")
        .required_arg("dtype", &Cast::dtype, "The output's dtype.");
  }

  TensorSpec infer(const TensorSpec& in) const { return {dtype, in.shape, in.layout}; }
};

struct CastLike : Conversion {
  static void describe(Schema<CastLike>& schema) {
    schema.doc("Converts to the dtype of another input, as `cast` does.")
        .gpu()
        .in_place()
        .input("data", "Any dtype and layout.")
        .input("dtype_like", "Has the output's dtype.")
        .elements_unread();
  }

  TensorSpec infer(const InputSpecs& inputs) const {
    return {inputs[1].dtype, inputs[0].shape, inputs[0].layout};
  }
};

template OperatorSchema schema_of<Cast>(std::string_view);
template OperatorSchema schema_of<CastLike>(std::string_view);

}  // namespace stoker::operators
