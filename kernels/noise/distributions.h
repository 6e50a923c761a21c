#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <type_traits>
#include <utility>

// From random words to noise, for both devices. These have no branches, so loops over them
// vectorize, and use only operations that IEEE 754 rounds exactly, so all devices agree.

#ifdef __CUDACC__
#define STOKER_NOISE_INLINE __device__ __forceinline__
#else
#define STOKER_NOISE_INLINE [[gnu::always_inline]] inline
#endif

namespace stoker::kernels::noise {

/// Elements are drawn a tile at a time. Element `i` of tile `t` gets word `i / kTileBlocks` of the
/// Philox block that has the number `t * kTileBlocks + i % kTileBlocks`, and then the stream, in
/// its counter.
inline constexpr int kTileBlocks = 256;
inline constexpr int kTileElements = 4 * kTileBlocks;

/// The words of the normal stream are used in pairs, so uniform numbers need their own.
enum class Stream : uint32_t { Normal, Uniform };

inline constexpr uint32_t kPhiloxMultiplier0 = 0xD2511F53;
inline constexpr uint32_t kPhiloxMultiplier1 = 0xCD9E8D57;
inline constexpr uint32_t kPhiloxKeyStep0 = 0x9E3779B9;
inline constexpr uint32_t kPhiloxKeyStep1 = 0xBB67AE85;
inline constexpr int kPhiloxRounds = 10;

/// `condition ? yes : no`, which a compiler cannot turn into a branch around either.
template <class T>
STOKER_NOISE_INLINE T choose(bool condition, T yes, T no) {
  using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  const Bits mask = Bits{0} - static_cast<Bits>(condition);
  return std::bit_cast<T>((std::bit_cast<Bits>(yes) & mask) | (std::bit_cast<Bits>(no) & ~mask));
}

/// Above 0, and at most 1.
STOKER_NOISE_INLINE float uniform(uint32_t word) {
  return (static_cast<float>(static_cast<int32_t>(word >> 1)) + 0.5F) * 0x1p-31F;
}

/// For a positive normal number.
STOKER_NOISE_INLINE float logarithm(float x) {
  constexpr int32_t kRootOfHalf = 0x3F3504F3;
  const auto bits = std::bit_cast<int32_t>(x);
  const int32_t exponent = (bits - kRootOfHalf) >> 23;
  const auto mantissa = std::bit_cast<float>(bits - exponent * (1 << 23));
  const float s = (mantissa - 1) / (mantissa + 1);
  const float z = s * s;
  const float series = 2 + z * (2.0F / 3 + z * (2.0F / 5 + z * (2.0F / 7 + z * (2.0F / 9))));
  return s * series + static_cast<float>(exponent) * std::numbers::ln2_v<float>;
}

struct NormalPair {
  float first;
  float second;
};

/// Two independent standard normal numbers, by the Box-Muller transform.
STOKER_NOISE_INLINE NormalPair normal_pair(uint32_t radius_word, uint32_t angle_word) {
  const float radius = std::sqrt(-2 * logarithm(uniform(radius_word)));
  // The top two bits choose a quarter of the circle, and the rest an angle from its middle.
  const float angle = static_cast<float>(static_cast<int32_t>(angle_word << 2)) *
                      (std::numbers::pi_v<float> * 0x1p-33F);
  const float z = angle * angle;
  const float sine = angle * (1 - z * (1.0F / 6 - z * (1.0F / 120 - z * (1.0F / 5040))));
  const float cosine = 1 - z * (0.5F - z * (1.0F / 24 - z * (1.0F / 720 - z * (1.0F / 40320))));
  const float along = radius * choose((angle_word & (1U << 30)) != 0, -cosine, cosine);
  const float across = radius * sine;
  const bool is_swapped = (angle_word >> 31) != 0;
  return {choose(is_swapped, across, along), choose(is_swapped, along, across)};
}

/// Inverts the Poisson distribution by adding up its terms, one for each of `kCounts`.
template <int... kCounts>
STOKER_NOISE_INLINE float poisson_by_sums(float rate, float quantile,
                                          std::integer_sequence<int, kCounts...> /*counts*/) {
  constexpr float kFloor = 1e-20F;  // Subnormal terms would be slow.
  float term = 1;
  float total = 1;
  const float sums[] = {1, (total += term = term * (rate * (1.0F / (kCounts + 1))) + kFloor)...};
  // Scaling by the rounded total, rather than by exp(rate), leaves no gap above the last sum.
  const float target = quantile * total;
  return static_cast<float>((static_cast<int32_t>(sums[kCounts] < target) + ...));
}

/// Inverts it by its asymptotic expansion about the normal distribution. From a rate of 10 up, the
/// cumulative probabilities are within 5e-5, and the error falls with the rate's square.
STOKER_NOISE_INLINE float poisson_by_expansion(float rate, float normal) {
  const float root = std::sqrt(rate);
  const float inverse_root = 1 / root;
  const float z = normal * normal;
  const float third = -8.0F / 405 + z * (7.0F / 810 + z * (1.0F / 270));
  const float second = inverse_root * third - normal * (1.0F / 36 + z * (1.0F / 72));
  // It is a half less than the expansion, so that rounding takes the floor.
  const float count = rate + (root * normal + (z - 1) * (1.0F / 6) + inverse_root * second);
  return choose(count > 0, count, 0.0F) + 0x1p23F - 0x1p23F;
}

/// A Poisson number whose mean is `rate`, or 0 if that is not positive.
STOKER_NOISE_INLINE float poisson(float rate, uint32_t word, float normal) {
  constexpr float kLargeRate = 10;
  const bool is_large = rate >= kLargeRate;
  const float small_rate = choose(is_large, 0.0F, choose(rate > 0, rate, 0.0F));
  return choose(is_large, poisson_by_expansion(choose(is_large, rate, kLargeRate), normal),
                poisson_by_sums(small_rate, uniform(word), std::make_integer_sequence<int, 32>()));
}

template <class T>
STOKER_NOISE_INLINE T with_gaussian_noise(T value, float mean, float stddev, float normal) {
  return value + static_cast<T>(mean + stddev * normal);
}

/// The rate of the events that make up `value`.
template <class T>
STOKER_NOISE_INLINE float shot_rate(T value, float factor) {
  return static_cast<float>(value / static_cast<T>(factor));
}

/// NaN stays, as does a value of so many events that their noise would be rounded away.
template <class T>
STOKER_NOISE_INLINE T with_shot_noise(T value, float factor, float rate, float events) {
  return choose(rate < 0x1p60F, static_cast<T>(events) * static_cast<T>(factor), value);
}

}  // namespace stoker::kernels::noise
