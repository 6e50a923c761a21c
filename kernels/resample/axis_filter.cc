#include <stoker/kernels/resample/axis_filter.h>
#include <stoker/kernels/resample/axis_weights.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace stoker::kernels {
namespace {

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
  /// Where its values are in `AxisFilter::curves()`.
  size_t offset;
  size_t steps;
  double radius;
  double (*function)(double);

  constexpr size_t size() const { return steps + 1 + kCurvePadding; }
  constexpr size_t end() const { return offset + size(); }
};

constexpr Curve kTriangle = {0, kTriangleValues - 1, 1, triangle};
constexpr Curve kCubic = {kTriangle.end(), 128, 2, catmull_rom};
constexpr Curve kLanczos = {kCubic.end(), 192, 3, lanczos3};
constexpr Curve kGaussian = {kLanczos.end(), 64, 1, gaussian};

/// Each function at equal steps across [-radius, radius].
std::array<float, kGaussian.end()> sample_curves() {
  std::array<float, kGaussian.end()> values{};
  for (const auto& [offset, steps, radius, function] : {kTriangle, kCubic, kLanczos, kGaussian}) {
    for (size_t i = 0; i <= steps; ++i) {
      const double x = radius * (2.0 * static_cast<double>(i) / static_cast<double>(steps) - 1);
      values[offset + i] = static_cast<float>(function(std::abs(x)));
    }
  }
  return values;
}

const Curve& curve_of(Interp filter) {
  switch (filter) {
    case Interp::Cubic:
      return kCubic;
    case Interp::Lanczos3:
      return kLanczos;
    case Interp::Gaussian:
      return kGaussian;
    default:
      return kTriangle;
  }
}

/// Twice `radius`, but rounded as if by way of the deviation, which places the cut-off as DALI
/// does.
double gaussian_width(double radius) {
  const auto deviation = static_cast<float>(radius * 0.5 / std::numbers::sqrt2);
  return 4 * std::numbers::sqrt2_v<float> * deviation;
}

}  // namespace

AxisFilter::AxisFilter(const ResampleAxis& axis, bool is_innermost)
    : in_extent_(axis.in_extent),
      start_(axis.start),
      uses_float_(std::max(axis.in_extent, axis.out_extent) <= kLongestFloatAxis),
      is_innermost_(is_innermost) {
  const auto [low, high] = std::minmax<double>({axis.start, axis.end});
  scale_ = rounded(rounded(axis.end - start_) / static_cast<double>(axis.out_extent));

  if (axis.filter != Interp::Nearest) {
    const Curve& curve = curve_of(axis.filter);
    const double radius =
        rounded(curve.radius * (axis.antialias ? std::max(std::abs(scale_), 1.0) : 1.0));
    const double width = axis.filter == Interp::Gaussian ? gaussian_width(radius) : 2 * radius;
    const auto steps = static_cast<double>(curve.steps);
    curve_ = curves().subspan(curve.offset, curve.size());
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

std::span<const float> AxisFilter::curves() {
  static const auto kValues = sample_curves();
  return kValues;
}

void AxisFilter::read_curves_from(const float* copy) {
  if (!curve_.empty()) {
    curve_ = {copy + (curve_.data() - curves().data()), curve_.size()};
  }
}

void AxisFilter::place_origin(int64_t origin) {
  origin_ = origin;
  first_position_ = rounded(start_ - static_cast<double>(origin));
  if (!curve_.empty()) {
    first_position_ = rounded(first_position_ + rounded(rounded(0.5 * scale_ - 0.5) - reach_));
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
    first[i] = taps_at(at, &weights[i * taps_]) - input_start;
  }
}

}  // namespace stoker::kernels
