#include <stoker/kernels/paste/erase.h>
#include <stoker/operators/define.h>
#include <stoker/operators/image/image_layout.h>
#include <stoker/operators/paste/fill_argument.h>

#include <cmath>

namespace stoker::operators {

struct RandomErasing : FillArgument {
  static constexpr int kAttempts = 10;

  PerSample<float> probability = 0.5F;
  std::vector<double> area = {0.02, 0.33};
  std::vector<double> aspect_ratio = {0.3, 3.3};
  bool random_fill = false;

  static void describe(Schema<RandomErasing>& schema) {
    schema
        .doc(
            "Fills a random rectangle, as in Random Erasing (Zhong et al., 2017). An image stays "
            "as "
            "it is if ten tries give no rectangle that is lower and narrower than it.")
        .gpu()
        .random()
        .input("images", "Any layout with the axes H and W. All frames get the same rectangle.")
        .arg("probability", &RandomErasing::probability, "The chance that an image is erased.")
        .arg("area", &RandomErasing::area, "The range of the rectangle's share of the image.")
        .arg("aspect_ratio", &RandomErasing::aspect_ratio,
             "The range of its height over its width, whose logarithm is uniform.")
        .arg("fill_value", &RandomErasing::fill_value, kFillDoc)
        .arg("random_fill", &RandomErasing::random_fill,
             "Fill with noise instead: standard normal for floating-point dtypes, and uniform over "
             "all values for integers.");
  }

  void validate() const {
    check_probability(probability.constant());
    require(area.size() == 2 && area[0] >= 0 && area[0] <= area[1] && area[1] <= 1,
            "'area' must be [least, most], from 0 to 1, but is ", area);
    require(aspect_ratio.size() == 2 && aspect_ratio[0] > 0 && aspect_ratio[0] <= aspect_ratio[1] &&
                std::isfinite(aspect_ratio[1]),
            "'aspect_ratio' must be [least, most], positive and finite, but is ", aspect_ratio);
    require(!random_fill || !fill_value.given(), "give 'fill_value' or 'random_fill', not both");
  }

  TensorSpec infer(const TensorSpec& in) const {
    require(!random_fill || in.dtype != DType::Bool,
            "'random_fill' needs numbers, but the input is bool; cast it first");
    const TensorSpec out{in.dtype, in.shape, image_layout_of(in, {"HW", "HWC", "FHWC"})};
    check_fill(out);
    return out;
  }

  void run(Sample& sample) const {
    check_probability(probability(sample));
    const ConstTensorView in = sample.input(0);
    kernels::EraseTask task{.in = in, .out = sample.output(0, in.shape)};
    Rng rng = sample.rng();
    if (rng.uniform() < probability(sample)) {
      task.regions = draw_rectangle(sample, rng);
    }
    if (random_fill) {
      task.fill = kernels::EraseFill::Noise;
      task.key = rng.next_u64();
    } else {
      task.values = fill_view(sample, in.shape);
    }
    sample.submit(task);
  }

 private:
  static void check_probability(float chance) {
    require(chance >= 0 && chance <= 1, "'probability' must be from 0 to 1, but is ", chance);
  }

  /// One box, or none.
  std::span<const Box> draw_rectangle(Sample& sample, Rng& rng) const {
    const Layout& layout = sample.output_spec(0).layout;
    const int rows = layout.find('H');
    const int columns = layout.find('W');
    const Shape& whole = sample.input_shape(0);
    const double pixels = static_cast<double>(whole[rows]) * static_cast<double>(whole[columns]);
    Box box = Box::whole(whole);
    for (int attempt = 0; attempt < kAttempts; ++attempt) {
      const double covered = pixels * rng.uniform(area[0], area[1]);
      const double ratio =
          std::exp(rng.uniform(std::log(aspect_ratio[0]), std::log(aspect_ratio[1])));
      box.shape[rows] = convert<int64_t>(std::sqrt(covered * ratio));
      box.shape[columns] = convert<int64_t>(std::sqrt(covered / ratio));
      if (box.shape[rows] < whole[rows] && box.shape[columns] < whole[columns]) {
        for (const int axis : {rows, columns}) {
          box.start[axis] = static_cast<int64_t>(rng.below(whole[axis] - box.shape[axis] + 1));
        }
        const std::span<Box> kept = sample.storage().allocate<Box>(1);
        kept[0] = box;
        return kept;
      }
    }
    return {};
  }
};

template OperatorSchema schema_of<RandomErasing>(std::string_view);

}  // namespace stoker::operators
