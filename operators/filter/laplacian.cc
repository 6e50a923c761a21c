#include <stoker/kernels/filter/separable.h>
#include <stoker/operators/define.h>
#include <stoker/operators/filter/filtered_axes.h>

#include <cmath>

namespace stoker::operators {

struct Laplacian {
  static constexpr int64_t kLargestWindow = 31;

  PerSample<std::vector<int64_t>> window_size = std::vector<int64_t>{3};
  PerSample<std::vector<int64_t>> smoothing_size;
  PerSample<std::vector<float>> scale = std::vector<float>{1};
  bool normalized_kernel = false;
  std::optional<DType> dtype;

  static void describe(Schema<Laplacian>& schema) {
    schema.doc("Adds up the second derivatives along all axes, each smoothed along the others.")
        .gpu()
        .input("data", "Signals, images, volumes or sequences. Every axis but F and C counts.")
        .arg("window_size", &Laplacian::window_size,
             "The odd number of weights of a derivative, from 3 to 31, for each axis or for all.")
        .arg("smoothing_size", &Laplacian::smoothing_size,
             "The odd number of weights that smooth along an axis, from 1 to 31, for each axis or "
             "for all. By default, the `window_size` of the derivative that is smoothed.")
        .arg("scale", &Laplacian::scale, "A factor for each derivative, or for all.")
        .arg("normalized_kernel", &Laplacian::normalized_kernel,
             "In place of `scale`, use the factors that make the derivatives of a quadratic exact.")
        .arg("dtype", &Laplacian::dtype,
             "The output's dtype. By default, the input's, which may cut off negative values.");
  }

  void validate() const {
    require(!normalized_kernel || !scale.given(), "give 'scale' or 'normalized_kernel', not both");
  }

  TensorSpec infer(const TensorSpec& in) const {
    const FilteredAxes axes(in);
    for (int axis = 0; axis < axes.count(); ++axis) {
      if (window_size.is_constant()) {
        size_for(axes, axis, window_size.constant(), "window_size", 3);
      }
      if (smoothing_size.given() && smoothing_size.is_constant()) {
        size_for(axes, axis, smoothing_size.constant(), "smoothing_size", 1);
      }
      if (scale.is_constant()) {
        scale_for(axes, axis, scale.constant());
      }
    }
    return filtered_spec(in, dtype);
  }

  void run(Sample& sample) const {
    const FilteredAxes axes(sample.input_spec(0));
    const Shape& shape = sample.input_shape(0);
    axes.for_each_part(sample, shape, [&](const Frame& frame, const auto& in, const auto& out) {
      kernels::SeparableFilterTask task{.in = in, .out = out, .term_count = axes.count()};
      for (int term = 0; term < axes.count(); ++term) {
        const int64_t own = size_for(axes, term, window_size(frame), "window_size", 3);
        for (int axis = 0; axis < axes.count(); ++axis) {
          const int64_t size =
              axis != term && smoothing_size.given()
                  ? size_for(axes, axis, smoothing_size(frame), "smoothing_size", 1)
                  : own;
          // The last pass takes the factor, so that the others are exact on small integers.
          const double factor = axis + 1 == axes.count() ? scale_for(axes, term, scale(frame)) : 1;
          task.terms[term][axes.kernel_axis(axis)] = kernels::fit_window(
              std::span<const double>(weights(size, axis == term, factor)).first(size),
              shape[axes.position(axis)], sample.storage());
        }
      }
      sample.submit_beside(task);
    });
  }

 private:
  static int64_t size_for(const FilteredAxes& axes, int axis, std::span<const int64_t> sizes,
                          std::string_view name, int64_t least) {
    const int64_t size = axes.value_for(axis, sizes, name);
    require(size >= least && size <= kLargestWindow && size % 2 == 1, "'", name,
            "' must be odd and from ", least, " to ", kLargestWindow, ", but is ", size);
    return size;
  }

  static float scale_for(const FilteredAxes& axes, int axis, std::span<const float> scales) {
    const float factor = axes.value_for(axis, scales, "scale");
    require(std::isfinite(factor), "'scale' must be finite, but is ", factor);
    return factor;
  }

  /// The coefficients of (1 + x)^(size - 1), with (1 - x) for two of its factors in a derivative.
  std::array<double, kLargestWindow> weights(int64_t size, bool is_derivative,
                                             double factor) const {
    std::array<double, kLargestWindow> result = {factor};
    for (int64_t degree = 1; degree < size; ++degree) {
      const bool is_difference = is_derivative && degree <= 2;
      const double share = normalized_kernel && !is_difference ? 0.5 : 1;
      for (int64_t index = degree; index >= 0; --index) {
        const double previous = index > 0 ? result[index - 1] : 0;
        result[index] = share * (result[index] + (is_difference ? -previous : previous));
      }
    }
    return result;
  }
};

template OperatorSchema schema_of<Laplacian>(std::string_view);

}  // namespace stoker::operators
