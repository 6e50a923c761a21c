#pragma once

#include <stoker/kernels/resample/axis_filter.h>

#include <algorithm>
#include <cmath>

// The part of `AxisFilter` that runs for each output pixel. It is `constexpr` so that a GPU can run
// it too, and find the same pixels and weights.

namespace stoker::kernels {

/// Two zeros follow a curve's values, so that interpolation needs no test for the end.
inline constexpr size_t kCurvePadding = 2;

inline constexpr size_t kTriangleValues = 3;

// Baseline x86-64 has no rounding instruction, and these run once for every row and column.
constexpr int64_t floor_to_int(double value) {
  const auto truncated = static_cast<int64_t>(value);
  return truncated - static_cast<int64_t>(value < static_cast<double>(truncated));
}

constexpr int64_t ceil_to_int(double value) { return -floor_to_int(-value); }

// The pixel's centre for the nearest filter, and otherwise where the filter begins.
constexpr double AxisFilter::position(int64_t index) const {
  if (!curve_.empty()) {
    return rounded(rounded(static_cast<double>(index) * scale_) + first_position_);
  }
  if (is_innermost_ || !uses_float_) {
    return rounded(rounded((static_cast<double>(index) + 0.5) * scale_) + first_position_);
  }
  auto centre = static_cast<float>(first_position_ + 0.5 * scale_);
  for (int64_t i = 0; i < index; ++i) {
    centre += static_cast<float>(scale_);
  }
  return centre;
}

constexpr int64_t AxisFilter::window_start(double position) const {
  return origin_ + (curve_.empty() ? floor_to_int(position) : ceil_to_int(position));
}

constexpr int64_t AxisFilter::first_tap(double position) const {
  return std::clamp<int64_t>(window_start(position), 0, in_extent_ - taps_);
}

constexpr void AxisFilter::weigh(double position, float* weights) const {
  const int64_t start = window_start(position);
  const double lead = static_cast<double>(start - origin_) - position;
  const auto curve_end = static_cast<double>(curve_.size() - kCurvePadding);
  const auto weight_at = [&](int64_t tap) {
    const double at = std::min((lead + static_cast<double>(tap)) * curve_step_, curve_end);
    const auto entry = static_cast<int64_t>(at);
    const auto fraction = static_cast<float>(at - static_cast<double>(entry));
    return curve_[entry] + fraction * (curve_[entry + 1] - curve_[entry]);
  };

  const bool is_inside = start >= 0 && start + support_ <= in_extent_;
  double total = 0;
  if (is_inside && curve_end == kTriangleValues) {
    // The usual filter is quicker to compute than to look up.
    double from_peak = lead * curve_step_ - 1;
    for (int64_t tap = 0; tap < support_; ++tap, from_peak += curve_step_) {
      const double weight = 1 - std::abs(from_peak);
      const double positive_part = 0.5 * (weight + std::abs(weight));
      weights[tap] = static_cast<float>(positive_part);
      total += positive_part;
    }
  } else if (is_inside) {
    for (int64_t tap = 0; tap < support_; ++tap) {
      weights[tap] = weight_at(tap);
      total += weights[tap];
    }
  } else {
    // Weights that fall outside go to the edge pixel, which may gather very many.
    const int64_t first = first_tap(position);
    std::fill_n(weights, taps_, 0.0F);
    for (int64_t tap = 0; tap < support_;) {
      const auto pixel_of = [&](int64_t at) {
        return std::clamp<int64_t>(start + at, 0, in_extent_ - 1);
      };
      const int64_t pixel = pixel_of(tap);
      double gathered = 0;
      for (; tap < support_ && pixel_of(tap) == pixel; ++tap) {
        gathered += weight_at(tap);
      }
      weights[pixel - first] = static_cast<float>(gathered);
      total += weights[pixel - first];
    }
  }
  const double scale = 1 / total;
  for (int64_t tap = 0; tap < taps_; ++tap) {
    weights[tap] = static_cast<float>(weights[tap] * scale);
  }
}

constexpr int64_t AxisFilter::taps_at(double position, float* weights) const {
  if (taps_ == 1) {
    *weights = 1;
  } else {
    weigh(position, weights);
  }
  return first_tap(position);
}

}  // namespace stoker::kernels
