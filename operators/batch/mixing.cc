#include <stoker/operators/batch/mixing.h>

#include <stoker/kernels/copy/copy_task.h>
#include <stoker/kernels/mixup/mixup.h>
#include <stoker/operators/image/image_layout.h>
#include <stoker/operators/random/beta_distribution.h>

#include <cmath>

namespace stoker::operators {
namespace {

void mix_images(Sample& sample, const Mix& mix, const ConstTensorView& partner) {
  const ConstTensorView own = sample.input(0);
  const TensorView out = sample.output(0, own.shape);
  if (mix.patch) {
    sample.submit(kernels::CopyTask{own, out});
    sample.submit(kernels::CopyTask{StridedView(partner).crop(*mix.patch),
                                    MutableStridedView(out).crop(*mix.patch)});
  } else if (mix.weight == 0 || mix.weight == 1) {
    sample.submit(kernels::CopyTask{mix.weight == 1 ? own : partner, out});
  } else {
    const auto steps = static_cast<int16_t>(mix.weight * kernels::MixupTask::kSteps);
    sample.submit(kernels::MixupTask{own.data, partner.data, steps, out});
  }
}

}  // namespace

Mix draw_blend(float alpha, Rng& rng) {
  constexpr double kSteps = kernels::MixupTask::kSteps;
  return {std::round(BetaDistribution(alpha, alpha).draw(rng) * kSteps) / kSteps};
}

Mix draw_patch(float alpha, const Shape& shape, const Layout& layout, Rng& rng) {
  const double half_side = std::sqrt(BetaDistribution(alpha, alpha).draw(rng)) / 2;
  Box patch = Box::whole(shape);
  double share = 1;
  for (const int axis : {layout.find('H'), layout.find('W')}) {
    const int64_t extent = shape[axis];
    const auto centre = static_cast<int64_t>(rng.below(extent));
    const auto reach = static_cast<int64_t>(half_side * static_cast<double>(extent));
    patch.start[axis] = std::max<int64_t>(centre - reach, 0);
    patch.shape[axis] = std::min(centre + reach, extent) - patch.start[axis];
    share *=
        static_cast<double>(patch.shape[axis]) / static_cast<double>(std::max<int64_t>(extent, 1));
  }
  return {1 - share, patch};
}

Layout patched_layout(const TensorSpec& images) {
  return image_layout_of(images, {"HW", "HWC", "FHWC", "FDHWC"});
}

float checked_alpha(std::string_view name, float alpha) {
  require(alpha > 0 && std::isfinite(alpha), "'", name, "' must be positive and finite, but is ",
          alpha, "; to turn mixing off, set its probability to 0");
  return alpha;
}

double checked_chance(std::string_view name, double chance) {
  require(chance >= 0 && chance <= 1, "'", name, "' must be from 0 to 1, but is ", chance);
  return chance;
}

void Mixing::validate() const {
  SoftLabels::validate();
  checked_alpha("alpha", alpha.constant());
  checked_chance("probability", probability.constant());
}

void Mixing::mix_batch(SampleBatch& batch, FunctionRef<Mix(Sample&, Rng&)> draw) const {
  const TensorList& images = batch.input(0);
  const TensorList& labels = batch.input(1);
  const int size = batch.size();
  std::vector<Mix> mixes(per_sample ? size : 1);
  for (int index = 0; index < size; ++index) {
    batch.with_sample(index, [&](Sample& sample) {
      require(images[index].shape() == images[0].shape(),
              "the samples of a batch must have one shape to be mixed, but have ",
              images[0].shape(), " and ", images[index].shape(),
              "; resize, crop or pad them first");
      check_label(labels[index].view(), labels[0].view());
      if (index < std::ssize(mixes) && size > 1) {
        Rng rng = sample.rng();
        if (rng.uniform() < checked_chance("probability", probability(sample))) {
          mixes[index] = draw(sample, rng);
        }
      }
    });
  }
  batch.for_each_sample([&](Sample& sample, int index) {
    const Mix& mix = mixes[per_sample ? index : 0];
    const int partner = (index + size - 1) % size;
    mix_images(sample, mix, images[partner].view());
    sample.output_constant(
        1, mixed_label(labels[index].view(), labels[partner].view(), mix.weight, sample.storage()));
  });
}

}  // namespace stoker::operators
