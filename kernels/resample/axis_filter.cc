#include <stoker/kernels/resample/axis_filter.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace stoker::kernels {
namespace {

/// Two zeros follow a curve's values, so that interpolation needs no test for the end.
constexpr size_t kCurvePadding = 2;

constexpr size_t kTriangleValues = 3;

/// `function` at `kSteps` equal steps across [-radius, radius].
template <size_t kSteps>
std::array<float, kSteps + 1 + kCurvePadding> sample_curve(double radius,
                                                           double (*function)(double)) {
  std::array<float, kSteps + 1 + kCurvePadding> curve{};
  for (size_t i = 0; i <= kSteps; ++i) {
    curve[i] = static_cast<float>(function(std::abs(radius * (2.0 * i / kSteps - 1))));
  }
  return curve;
}

double triangle(double x) { return 1 - x; }

double catmull_rom(double x) {
  return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : ((2.5 - 0.5 * x) * x - 4) * x + 2;
}

double lanczos3(double x) {
  const double angle = std::numbers::pi * x;
  return x == 0 ? 1 : 3 * std::sin(angle) * std::sin(angle / 3) / (angle * angle);
}

double gaussian(double x) { return std::exp(-4 * x * x); }

struct Curve {
  std::span<const float> values;
  double radius;
};

Curve curve_of(Interp filter) {
  static const auto kTriangle = sample_curve<kTriangleValues - 1>(1, triangle);
  static const auto kCubic = sample_curve<128>(2, catmull_rom);
  static const auto kLanczos = sample_curve<192>(3, lanczos3);
  static const auto kGaussian = sample_curve<64>(1, gaussian);
  switch (filter) {
    case Interp::Cubic:
      return {kCubic, 2};
    case Interp::Lanczos3:
      return {kLanczos, 3};
    case Interp::Gaussian:
      return {kGaussian, 1};
    default:
      return {kTriangle, 1};
  }
}

/// Twice `radius`, but rounded as if by way of the deviation, which places the cut-off as DALI
/// does.
double gaussian_width(double radius) {
  const auto deviation = static_cast<float>(radius * 0.5 / std::numbers::sqrt2);
  return 4 * std::numbers::sqrt2_v<float> * deviation;
}

// Baseline x86-64 has no rounding instruction, and these run once for every row and column.
int64_t floor_to_int(double value) {
  const auto truncated = static_cast<int64_t>(value);
  return truncated - static_cast<int64_t>(value < static_cast<double>(truncated));
}

int64_t ceil_to_int(double value) { return -floor_to_int(-value); }

}  // namespace

AxisFilter::AxisFilter(const ResampleAxis& axis, bool is_innermost)
    : in_extent_(axis.in_extent),
      start_(axis.start),
      uses_float_(std::max(axis.in_extent, axis.out_extent) <= kLongestFloatAxis),
      is_innermost_(is_innermost) {
  const auto [low, high] = std::minmax<double>({axis.start, axis.end});
  scale_ = rounded(rounded(axis.end - start_) / static_cast<double>(axis.out_extent));

  if (axis.filter != Interp::Nearest) {
    const Curve curve = curve_of(axis.filter);
    const double radius =
        rounded(curve.radius * (axis.antialias ? std::max(std::abs(scale_), 1.0) : 1.0));
    const double width = axis.filter == Interp::Gaussian ? gaussian_width(radius) : 2 * radius;
    const auto steps = static_cast<double>(curve.values.size() - kCurvePadding - 1);
    curve_ = curve.values;
    curve_step_ = rounded(steps / width);
    reach_ = rounded(steps / 2 / curve_step_);
    support_ = ceil_to_int(rounded(steps / curve_step_));
  }
  const auto inside = [&](int64_t index) { return std::clamp<int64_t>(index, 0, in_extent_); };
  covered_.start = inside(floor_to_int(rounded(low - reach_)));
  covered_.size =
      inside(ceil_to_int(rounded(rounded(high - reach_) + static_cast<double>(support_)))) -
      covered_.start;

  // On whole pixels, an interpolating filter has a single weight that is not zero.
  if (std::abs(scale_) == 1 && start_ == std::floor(start_) && axis.filter != Interp::Gaussian) {
    curve_ = {};
  }
  taps_ = curve_.empty() ? 1 : std::min(support_, in_extent_);
  place_origin(0);
}

void AxisFilter::place_origin(int64_t origin) {
  origin_ = origin;
  first_position_ = rounded(start_ - static_cast<double>(origin));
  if (!curve_.empty()) {
    first_position_ = rounded(first_position_ + rounded(rounded(0.5 * scale_ - 0.5) - reach_));
  }
}

// The pixel's centre for the nearest filter, and otherwise where the filter begins.
inline double AxisFilter::position(int64_t index) const {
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

inline int64_t AxisFilter::window_start(double position) const {
  return origin_ + (curve_.empty() ? floor_to_int(position) : ceil_to_int(position));
}

inline int64_t AxisFilter::first_tap(double position) const {
  return std::clamp<int64_t>(window_start(position), 0, in_extent_ - taps_);
}

inline void AxisFilter::weigh(double position, float* weights) const {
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

Run AxisFilter::input_for(Run out) const {
  const auto [low, high] =
      std::minmax({first_tap(position(out.start)), first_tap(position(out.start + out.size - 1))});
  return {low, high - low + taps_};
}

void AxisFilter::tabulate(Run out, std::span<int64_t> first, std::span<float> weights) const {
  const int64_t input_start = input_for(out).start;
  const bool accumulates = curve_.empty() && uses_float_ && !is_innermost_;
  double at = 0;
  for (int64_t i = 0; i < out.size; ++i) {
    at = accumulates && i > 0 ? rounded(at + scale_) : position(out.start + i);
    first[i] = first_tap(at) - input_start;
    if (taps_ == 1) {
      weights[i] = 1;
    } else {
      weigh(at, &weights[i * taps_]);
    }
  }
}

}  // namespace stoker::kernels
