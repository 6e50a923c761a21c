#pragma once

#include <stoker/core/image_types.h>

#include <cstdint>
#include <span>

namespace stoker::kernels {

/// How one axis is resampled. Pixel i covers [i, i + 1), and the output spans [`start`, `end`) of
/// the input: backwards if `start` is the larger, and repeating the edge where it lies outside.
struct ResampleAxis {
  int64_t in_extent = 0;
  int64_t out_extent = 0;
  float start = 0;
  float end = 0;
  Interp filter = Interp::Linear;
  /// Whether the filter widens to cover every input pixel when the axis shrinks.
  bool antialias = true;
};

/// A run of pixels along one axis.
struct Run {
  int64_t start = 0;
  int64_t size = 0;
};

/// Gives each output pixel of one axis as a weighted sum of `taps()` neighbouring input pixels.
///
/// Which pixel is nearest, and where a Gaussian is cut off, are often exact ties that rounding
/// decides. So positions are rounded to float at the same steps as in DALI, except on axes longer
/// than `kLongestFloatAxis`, where that would drift by whole pixels.
class AxisFilter {
 public:
  static constexpr int64_t kLongestFloatAxis = 8192;

  AxisFilter() = default;

  /// `is_innermost` is true for the width. The axis must not be empty.
  AxisFilter(const ResampleAxis& axis, bool is_innermost);

  /// The same for every output pixel, and at most the input's extent.
  constexpr int64_t taps() const { return taps_; }

  /// The filter's width in input pixels, which may exceed `taps()`.
  int64_t support() const { return support_; }

  /// The input that the axis's region covers, with a margin for the filter.
  Run covered_input() const { return covered_; }

  /// Measures positions from the start of `covered_input()`. Only their rounding changes.
  void measure_from_covered_input() { place_origin(covered_.start); }

  /// The input pixels that the output pixels `out` read. `out` must not be empty.
  Run input_for(Run out) const;

  /// For each pixel of `out`, writes the first input pixel that it reads, counted from
  /// `input_for(out).start`, and `taps()` weights that sum to one.
  void tabulate(Run out, std::span<int64_t> first, std::span<float> weights) const;

  /// The values of all filters, which this points into.
  static std::span<const float> curves();

  /// Points into a copy of `curves()` instead, such as one on a GPU. Call it at most once.
  void read_curves_from(const float* copy);

  // These two need `axis_weights.h`.

  /// Where output pixel `index` lies, as `taps_at` takes it.
  constexpr double position(int64_t index) const;

  /// Writes the `taps()` weights of one output pixel, and returns the first pixel that it reads.
  constexpr int64_t taps_at(double position, float* weights) const;

 private:
  constexpr double rounded(double value) const {
    return uses_float_ ? static_cast<float>(value) : value;
  }
  void place_origin(int64_t origin);
  constexpr int64_t window_start(double position) const;
  constexpr int64_t first_tap(double position) const;
  constexpr void weigh(double position, float* weights) const;

  int64_t in_extent_ = 0;
  int64_t support_ = 1;
  int64_t taps_ = 1;
  int64_t origin_ = 0;
  Run covered_;
  double start_ = 0;
  double scale_ = 1;              // Input pixels per output pixel.
  double reach_ = 0;              // Half the filter's width, in input pixels.
  double curve_step_ = 0;         // Entries of `curve_` per input pixel.
  double first_position_ = 0;     // From `origin_`, without the part that grows with the index.
  std::span<const float> curve_;  // The filter's values. Empty for the nearest pixel.
  bool uses_float_ = true;
  bool is_innermost_ = true;
};

}  // namespace stoker::kernels
