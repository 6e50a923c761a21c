#include <stoker/kernels/masks/foreground.h>
#include <stoker/operators/define.h>

namespace stoker::operators {

struct RandomMaskPixel {
  PerSample<bool> foreground = false;
  PerSample<float> threshold = 0.0F;
  PerSample<int32_t> value;

  static void describe(Schema<RandomMaskPixel>& schema) {
    using Self = RandomMaskPixel;
    schema.doc("Picks an element of a mask uniformly, and gives its index on every axis, as int64.")
        .random()
        .input("mask", "Any dtype and layout, with at least one element.")
        .arg("foreground", &Self::foreground, "Pick among the foreground, if there is any.")
        .arg("threshold", &Self::threshold, "Elements above this are the foreground.")
        .arg("value", &Self::value, "Elements equal to this are the foreground instead.");
  }

  void validate() const {
    require(!value.given() || !threshold.given(), "give 'value' or 'threshold', not both");
    check_threshold(threshold.constant());
  }

  TensorSpec infer(const TensorSpec& mask) const { return {DType::Int64, {mask.rank()}}; }

  void run(Sample& sample) const {
    const Shape shape = sample.input_shape(0);
    require(shape.volume() > 0, "the mask has the shape ", shape, ", with no element to pick");
    Rng rng = sample.rng();
    const std::optional<int64_t> picked =
        foreground(sample) ? pick_foreground(sample, rng) : std::nullopt;
    int64_t index = picked ? *picked : static_cast<int64_t>(rng.below(shape.volume()));
    const std::span<int64_t> place = sample.output(0, {shape.rank()}).values<int64_t>();
    for (int axis = shape.rank() - 1; axis >= 0; --axis) {
      place[axis] = index % shape[axis];
      index /= shape[axis];
    }
  }

 private:
  static void check_threshold(float limit) { require(!std::isnan(limit), "'threshold' is NaN"); }

  std::optional<int64_t> pick_foreground(Sample& sample, Rng& rng) const {
    if (value.given()) {
      const double wanted = value(sample);
      return kernels::pick_in_range(sample.cpu(), sample.input(0), wanted, wanted, rng);
    }
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    const float limit = threshold(sample);
    check_threshold(limit);
    return kernels::pick_in_range(sample.cpu(), sample.input(0),
                                  std::nextafter(double{limit}, kInfinity), kInfinity, rng);
  }
};

template OperatorSchema schema_of<RandomMaskPixel>(std::string_view);

}  // namespace stoker::operators
