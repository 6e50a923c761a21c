#include <stoker/operators/batch/mixing.h>
#include <stoker/operators/define.h>

namespace stoker::operators {

struct Cutmix : Mixing {
  static void describe(Schema<Cutmix>& schema) {
    schema
        .doc(
            "Replaces a random rectangle of each image by the same one of the image before it in "
            "the batch, and of the first by that of the last. Their labels are blended by the "
            "number of pixels that each image gives.")
        .input("images",
               "Of one shape, in any layout with the axes H and W. Without one, channels come "
               "last. The rectangle goes through all other axes.");
    Mixing::describe(schema);
  }

  std::vector<TensorSpec> infer(const InputSpecs& inputs) const {
    patched_layout(inputs[0]);
    return {inputs[0], infer_labels(inputs[1])};
  }

  void run(SampleBatch& batch) const {
    mix_batch(batch, [&](Sample& sample, Rng& rng) {
      return draw_patch(checked_alpha("alpha", alpha(sample)), sample.input_shape(0),
                        patched_layout(sample.input_spec(0)), rng);
    });
  }
};

template OperatorSchema schema_of<Cutmix>(std::string_view);

}  // namespace stoker::operators
