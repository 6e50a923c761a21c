#include <stoker/kernels/copy/copy_task.h>
#include <stoker/operators/define.h>

namespace stoker::operators {

struct Copy {
  static void describe(Schema<Copy>& schema) {
    schema.doc("Copies each sample into memory of its own.")
        .gpu()
        .input("data", "Any tensor.")
        .in_place();
  }

  TensorSpec infer(const TensorSpec& in) const { return in; }
  bool reorder_axes(const Shape& /*order*/) const { return true; }

  void run(Sample& sample) const {
    sample.output_by_region(0, sample.input_shape(0),
                            [](Sample& self, const Box& box, TensorView out) {
                              self.submit(kernels::CopyTask{self.input_region(0, box), out});
                            });
  }
};

template OperatorSchema schema_of<Copy>(std::string_view);

}  // namespace stoker::operators
