#pragma once

#include <cstdint>
#include <numbers>

// CUDA's own sine and cosine reduce a large angle in local memory, which any kernel that calls them
// must then be given. These reduce it in registers, and are accurate for every finite angle.

namespace stoker::kernels {

/// The binary digits of 2/π, after two words of zeros.
__device__ const uint64_t kTwoOverPi[] = {
    0x0000000000000000, 0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0,
    0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c,
    0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4,
    0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7,
    0x4f463f669e5fea2d, 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08,
    0x56033046fc7b6bab};

/// An angle as whole right angles, modulo 4, and at most half of one more or less.
struct RightAngles {
  uint32_t whole;
  double rest;
};

/// `angle` is finite and at least 1/2.
__device__ inline RightAngles to_right_angles(double angle) {
  const auto bits = static_cast<uint64_t>(__double_as_longlong(angle));
  const uint64_t significand = (bits & ((uint64_t{1} << 52) - 1)) | uint64_t{1} << 52;
  const int exponent = static_cast<int>(bits >> 52) - 1075;

  // Earlier digits would add only whole turns, and those after these 192 next to nothing.
  const int first_digit = exponent - 2 + 128;
  const uint64_t* words = kTwoOverPi + first_digit / 64;
  const int shift = first_digit % 64;
  const auto digits = [&](int word) {
    return words[word] << shift | words[word + 1] >> 1 >> (63 - shift);
  };
  const uint64_t carried = __umul64hi(significand, digits(2));
  const uint64_t low = significand * digits(1) + carried;
  const uint64_t high =
      significand * digits(0) + __umul64hi(significand, digits(1)) + (low < carried ? 1 : 0);

  // The top two bits are whole. Read as signed, the rest is the distance to the nearest.
  const uint64_t rest_high = high << 2 | low >> 62;
  const uint64_t flip = 0 - (rest_high >> 63);
  const double distance = fma(static_cast<double>((low << 2) ^ flip), 0x1p-128,
                              static_cast<double>(rest_high ^ flip) * 0x1p-64);
  return {static_cast<uint32_t>((high >> 62) - flip), flip != 0 ? -distance : distance};
}

template <class T>
struct SineAndCosine {
  T sine;
  T cosine;
};

template <class T>
__device__ __forceinline__ SineAndCosine<T> sine_and_cosine(T angle) {
  constexpr double kTiny = 1e-9;
  const double size = fabs(static_cast<double>(angle));
  if (size < kTiny) {
    return {angle, 1};
  }
  const RightAngles reduced = size >= 0.5 && isfinite(size)
                                  ? to_right_angles(size)
                                  : RightAngles{0, size * (2 * std::numbers::inv_pi)};
  T sine;
  T cosine;
  if constexpr (std::same_as<T, float>) {
    sincospif(static_cast<float>(reduced.rest / 2), &sine, &cosine);
  } else {
    sincospi(reduced.rest / 2, &sine, &cosine);
  }
  const bool is_odd = (reduced.whole & 1U) != 0;
  const T turned_sine = is_odd ? cosine : sine;
  const T turned_cosine = is_odd ? -sine : cosine;
  const bool is_opposite = (reduced.whole & 2U) != 0;
  return {is_opposite != (angle < 0) ? -turned_sine : turned_sine,
          is_opposite ? -turned_cosine : turned_cosine};
}

}  // namespace stoker::kernels
