#pragma once

#include <stoker/core/random.h>
#include <stoker/kernels/resample/resample.h>

#include <vector>

// The resamplings that both devices are tested on.

namespace stoker::kernels::resample_cases {

struct Case {
  Shape in_shape;
  int first_axis = 0;
  std::vector<ResampleAxis> axes;
  DType in = DType::UInt8;
  DType out = DType::UInt8;

  Resampling resampling() const { return {in_shape, first_axis, axes}; }
};

inline int64_t between(Rng& rng, int64_t low, int64_t high) {
  return low + static_cast<int64_t>(rng.below(high - low + 1));
}

/// Fractional regions keep positions off the ties that only rounding decides.
inline Case random_case(Rng& rng) {
  constexpr DType kDtypes[] = {DType::UInt8, DType::UInt8,  DType::UInt8,
                               DType::Int16, DType::UInt16, DType::Float32};
  Case c;
  c.in = kDtypes[rng.below(std::size(kDtypes))];
  c.out = rng.below(4) == 0 ? DType::Float32 : c.in;
  c.first_axis = rng.below(3) == 0 ? static_cast<int>(between(rng, 1, 2)) : 0;
  c.in_shape = Shape::filled(c.first_axis, 2);
  const int count = rng.below(4) == 0 ? 3 : 2;
  const auto filter = static_cast<Interp>(rng.below(6));
  for (int i = 0; i < count; ++i) {
    const auto extent = [&] {
      return between(rng, 1, rng.below(4) == 0 ? 4 : count == 3 ? 12 : 60);
    };
    const int64_t in_extent = extent();
    const auto position = [&] { return static_cast<float>(rng.uniform(-2, in_extent + 2)); };
    c.axes.push_back({in_extent, extent(), position(), position(),
                      rng.below(8) == 0 ? Interp::Nearest : filter, rng.below(4) != 0});
    c.in_shape.push_back(in_extent);
  }
  if (rng.below(4) != 0) {
    c.in_shape.push_back(between(rng, 1, 7));
  }
  return c;
}

inline Case image_case(int64_t height, int64_t width, int64_t channels, int64_t out_height,
                       int64_t out_width, Interp filter = Interp::Linear) {
  return {{height, width, channels},
          0,
          {{height, out_height, 0, static_cast<float>(height), filter},
           {width, out_width, 0, static_cast<float>(width), filter}}};
}

inline std::vector<Case> all_cases() {
  std::vector<Case> cases = {
      image_case(37, 1500, 3, 22, 600),              // Several tiles.
      image_case(9, 90, 3, 20, 900, Interp::Cubic),  // The same, growing.
      image_case(20, 2400, 1, 18, 1200, Interp::Lanczos3),
      image_case(80, 80, 3, 5, 5),                      // The most taps in fixed point.
      image_case(130, 700, 3, 3, 9),                    // Too many for it.
      image_case(3, 300, 2, 100, 4),                    // Width first.
      image_case(3, 7, 2100, 2, 9),                     // A pixel wider than a tile.
      image_case(2, 9001, 1, 3, 31),                    // Positions in double.
      image_case(19, 23, 3, 19, 23, Interp::Lanczos3),  // A copy.
  };
  Rng rng(1, 0);
  while (cases.size() < 200) {
    cases.push_back(random_case(rng));
  }
  return cases;
}

/// The extremes come often, so that overshoot saturates.
inline void fill_randomly(const TensorView& tensor, Rng& rng) {
  const double high = tensor.dtype == DType::UInt8 ? 255 : 65535;
  const double low = is_unsigned_integer(tensor.dtype) ? 0 : -high;
  for (int64_t i = 0, size = tensor.size(); i < size; ++i) {
    tensor.set(i, std::clamp(rng.uniform(low - high / 2, 1.5 * high), low, high));
  }
}

}  // namespace stoker::kernels::resample_cases
