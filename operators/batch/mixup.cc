#include <stoker/operators/batch/mixing.h>
#include <stoker/operators/define.h>

namespace stoker::operators {

struct Mixup : Mixing {
  PerSample<double> cutmix_probability = 0.0;
  PerSample<float> cutmix_alpha = 1.0F;

  static void describe(Schema<Mixup>& schema) {
    schema
        .doc(
            "Blends each sample with the one before it in the batch, and the first with the last. "
            "Their labels are blended with the same weight.")
        .input("images", "uint8 or floats, of one shape and any layout. Bytes are rounded.");
    Mixing::describe(schema);
    schema
        .arg("cutmix_probability", &Mixup::cutmix_probability,
             "The chance that a mix is done as by `cutmix` instead.")
        .arg("cutmix_alpha", &Mixup::cutmix_alpha, "`alpha` for those mixes.");
  }

  void validate() const {
    Mixing::validate();
    checked_chance("cutmix_probability", cutmix_probability.constant());
    checked_alpha("cutmix_alpha", cutmix_alpha.constant());
  }

  std::vector<TensorSpec> infer(const InputSpecs& inputs) const {
    const TensorSpec& images = inputs[0];
    require(images.dtype == DType::UInt8 || is_floating(images.dtype),
            "the images must be uint8 or floats, but are ", images.dtype, "; cast them first");
    if (!cutmix_probability.is_constant() || cutmix_probability.constant() > 0) {
      patched_layout(images);
    }
    return {images, infer_labels(inputs[1])};
  }

  void run(SampleBatch& batch) const {
    mix_batch(batch, [&](Sample& sample, Rng& rng) {
      if (rng.uniform() < checked_chance("cutmix_probability", cutmix_probability(sample))) {
        return draw_patch(checked_alpha("cutmix_alpha", cutmix_alpha(sample)),
                          sample.input_shape(0), patched_layout(sample.input_spec(0)), rng);
      }
      return draw_blend(checked_alpha("alpha", alpha(sample)), rng);
    });
  }
};

template OperatorSchema schema_of<Mixup>(std::string_view);

}  // namespace stoker::operators
