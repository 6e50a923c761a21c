#pragma once

#include <stoker/operators/batch/soft_labels.h>
#include <stoker/pipeline/per_sample.h>
#include <stoker/pipeline/sample_batch.h>

namespace stoker::operators {

/// How a sample is mixed with its partner.
struct Mix {
  /// The share of the result that is the sample's own.
  double weight = 1;
  /// The part that is the partner's, for CutMix. Without it, the two are blended.
  std::optional<Box> patch;
};

/// Blends with a weight from Beta(`alpha`, `alpha`).
Mix draw_blend(float alpha, Rng& rng);

/// Takes a patch with the image's aspect ratio and a share of its area from Beta(`alpha`, `alpha`).
/// Its centre is anywhere, so an edge may cut it, and the weight counts what is left.
Mix draw_patch(float alpha, const Shape& shape, const Layout& layout, Rng& rng);

/// The layout of images that a patch is cut from. Throws unless it has H and W.
Layout patched_layout(const TensorSpec& images);

/// Return the argument `name`, or throw if it is out of range.
float checked_alpha(std::string_view name, float alpha);
double checked_chance(std::string_view name, double chance);

/// The base of operators that mix each sample of a batch with the one before it.
struct Mixing : SoftLabels {
  PerSample<float> alpha = 1.0F;
  PerSample<double> probability = 1.0;
  bool per_sample = false;

  /// Adds the input after the images, the outputs and the arguments.
  template <class Schema>
  static void describe(Schema& schema) {
    schema.gpu()
        .random()
        .input("labels",
               "Class numbers, or vectors with a value for each class. They are read on the CPU, "
               "and may stay there when the images are on a GPU.")
        .on_host()
        .output("images", "With the input's dtype and shape.")
        .output("labels", "float32 vectors, weighted as the images are, on the images' device.");
    SoftLabels::describe(schema);
    schema
        .arg("alpha", &Mixing::alpha,
             "The weight is drawn from Beta(`alpha`, `alpha`). 1 is uniform, and less mixes less.")
        .arg("probability", &Mixing::probability,
             "The chance of mixing. Labels are made vectors and smoothed either way.")
        .arg("per_sample", &Mixing::per_sample,
             "Draw for each sample. By default the batch shares one draw, with its first sample's "
             "arguments.");
  }

  void validate() const;

  /// Writes both outputs. `draw` is called when there is to be mixing.
  void mix_batch(SampleBatch& batch, FunctionRef<Mix(Sample&, Rng&)> draw) const;
};

}  // namespace stoker::operators
