#pragma once

// Resampling by its definition, in double precision.

#include <stoker/core/tensor_view.h>
#include <stoker/kernels/resample/axis_filter.h>

#include <cmath>
#include <numbers>
#include <vector>

namespace stoker::kernels::resample_reference {

inline double filter_value(Interp filter, double x) {
  x = std::abs(x);
  const auto sinc = [](double t) {
    return t == 0 ? 1 : std::sin(std::numbers::pi * t) / (std::numbers::pi * t);
  };
  switch (filter) {
    case Interp::Cubic:
      return x < 1   ? 1.5 * x * x * x - 2.5 * x * x + 1
             : x < 2 ? -0.5 * x * x * x + 2.5 * x * x - 4 * x + 2
                     : 0;
    case Interp::Lanczos3:
      return x < 3 ? sinc(x) * sinc(x / 3) : 0;
    case Interp::Gaussian:
      return x <= 1 ? std::exp(-4 * x * x) : 0;
    default:
      return std::max(1 - x, 0.0);
  }
}

/// Filters are defined by 32 values to the pixel, joined by straight lines.
inline double tabulated_value(Interp filter, double x) {
  const double below = std::floor(x * 32);
  return std::lerp(filter_value(filter, below / 32), filter_value(filter, (below + 1) / 32),
                   x * 32 - below);
}

/// The weight of every input pixel in output pixel `index`.
inline std::vector<double> reference_weights(const ResampleAxis& axis, int64_t index) {
  std::vector<double> weights(axis.in_extent);
  const auto weight_of = [&](double pixel) -> double& {
    return weights[std::clamp<int64_t>(static_cast<int64_t>(pixel), 0, axis.in_extent - 1)];
  };
  const double scale = (double{axis.end} - axis.start) / axis.out_extent;
  const double centre = axis.start + (index + 0.5) * scale;
  if (axis.filter == Interp::Nearest) {
    weight_of(std::floor(centre)) = 1;
    return weights;
  }
  const double stretch = axis.antialias ? std::max(std::abs(scale), 1.0) : 1.0;
  const int lobes = axis.filter == Interp::Lanczos3 ? 3 : axis.filter == Interp::Cubic ? 2 : 1;
  const double first = std::ceil(centre - 0.5 - lobes * stretch);
  double total = 0;
  for (int tap = 0; tap < 2 * lobes * stretch; ++tap) {
    const double weight = tabulated_value(axis.filter, (first + tap + 0.5 - centre) / stretch);
    weight_of(first + tap) += weight;
    total += weight;
  }
  for (double& weight : weights) {
    weight /= total;
  }
  return weights;
}

/// Resamples `axes` of `in`, from `first_axis` on, one after another.
inline std::vector<double> reference(const ConstTensorView& in, int first_axis,
                                     std::span<const ResampleAxis> axes) {
  std::vector<double> values(in.size());
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    values[i] = in.get<double>(i);
  }
  Shape shape = in.shape;
  int at = first_axis;
  for (const ResampleAxis& axis : axes) {
    const int64_t outer = shape.slice(0, at).volume();
    const int64_t inner = shape.slice(at + 1, shape.rank()).volume();
    std::vector<double> next(outer * axis.out_extent * inner);
    for (int64_t to = 0; to < axis.out_extent; ++to) {
      const std::vector<double> weights = reference_weights(axis, to);
      for (int64_t from = 0; from < axis.in_extent; ++from) {
        for (int64_t i = 0; weights[from] != 0 && i < outer * inner; ++i) {
          next[(i / inner * axis.out_extent + to) * inner + i % inner] +=
              weights[from] * values[(i / inner * axis.in_extent + from) * inner + i % inner];
        }
      }
    }
    values = std::move(next);
    shape[at++] = axis.out_extent;
  }
  return values;
}

}  // namespace stoker::kernels::resample_reference
