#include <stoker/kernels/filter/separable.h>
#include <stoker/operators/define.h>
#include <stoker/operators/filter/filtered_axes.h>

#include <cmath>

namespace stoker::operators {

struct GaussianBlur {
  static constexpr int64_t kLargestWindow = 65535;
  static constexpr float kLargestSigma = 10000;

  PerSample<std::vector<float>> sigma = std::vector<float>{0};
  PerSample<std::vector<int64_t>> window_size = std::vector<int64_t>{0};
  std::optional<DType> dtype;

  static void describe(Schema<GaussianBlur>& schema) {
    schema.doc("Blurs with a Gaussian, reflecting the data at its borders.")
        .gpu()
        .input("data", "Signals, images, volumes or sequences. Every axis but F and C is blurred.")
        .arg("sigma", &GaussianBlur::sigma,
             "The standard deviation, for each axis or for all. 0 means 0.15 * `window_size` + "
             "0.35.")
        .arg("window_size", &GaussianBlur::window_size,
             "The odd number of weights, for each axis or for all. 0 means 2 * ceil(3 * `sigma`) + "
             "1.")
        .arg("dtype", &GaussianBlur::dtype, "The output's dtype. By default, the input's.");
  }

  void validate() const {
    require(sigma.given() || window_size.given(), "give 'sigma', 'window_size' or both");
  }

  TensorSpec infer(const TensorSpec& in) const {
    const FilteredAxes axes(in);
    for (int axis = 0; axis < axes.count(); ++axis) {
      // A node's values are not known yet, so valid ones stand in.
      check(sigma.is_constant() ? axes.value_for<float>(axis, sigma.constant(), "sigma") : 1,
            window_size.is_constant()
                ? axes.value_for<int64_t>(axis, window_size.constant(), "window_size")
                : 1);
    }
    return filtered_spec(in, dtype);
  }

  void run(Sample& sample) const {
    const FilteredAxes axes(sample.input_spec(0));
    const Shape& shape = sample.input_shape(0);
    axes.for_each_part(sample, shape, [&](const Frame& frame, const auto& in, const auto& out) {
      kernels::SeparableFilterTask task{.in = in, .out = out};
      for (int axis = 0; axis < axes.count(); ++axis) {
        task.terms[0][axes.kernel_axis(axis)] = window(
            sample, axes.value_for(axis, sigma(frame), "sigma"),
            axes.value_for(axis, window_size(frame), "window_size"), shape[axes.position(axis)]);
      }
      sample.submit_beside(task);
    });
  }

 private:
  static void check(float deviation, int64_t size) {
    require(deviation >= 0 && deviation <= kLargestSigma, "'sigma' must be from 0 to ",
            kLargestSigma, ", but is ", deviation);
    require(size == 0 || (size > 0 && size % 2 == 1 && size <= kLargestWindow),
            "'window_size' must be 0, or odd and from 1 to ", kLargestWindow, ", but is ", size);
    require(deviation > 0 || size > 0,
            "'sigma' and 'window_size' are both 0 for one axis; to leave an axis as it is, give it "
            "a 'window_size' of 1");
  }

  static kernels::FilterWindow window(Sample& sample, float given, int64_t size, int64_t extent) {
    check(given, size);
    const int64_t radius = size > 0 ? size / 2 : static_cast<int64_t>(std::ceil(3 * given));
    const double deviation = given > 0 ? given : 0.3 * static_cast<double>(radius) + 0.5;
    const Scratchpad::Scope scope(sample.cpu().scratchpad());
    const std::span<double> weights = sample.cpu().scratchpad().allocate<double>(2 * radius + 1);
    double total = weights[radius] = 1;
    for (int64_t step = 1; step <= radius; ++step) {
      const double distance = static_cast<double>(step) / deviation;
      // A weight that is a subnormal float counts for nothing, and is slow on many processors.
      const double weight = distance < 12 ? std::exp(-distance * distance / 2) : 0;
      weights[radius - step] = weights[radius + step] = weight;
      total += 2 * weight;
    }
    for (double& weight : weights) {
      weight /= total;
    }
    return kernels::fit_window(weights, extent, sample.storage());
  }
};

template OperatorSchema schema_of<GaussianBlur>(std::string_view);

}  // namespace stoker::operators
