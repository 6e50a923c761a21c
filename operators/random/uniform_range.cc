#include <stoker/operators/random/uniform_range.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace stoker::operators {
namespace {

template <class T>
double nearest(double value) {
  return convert<double>(convert<T>(value));
}

/// The value of the floating-point type `T` just below the one nearest to `value`.
template <class T>
double below_nearest(double value) {
  if constexpr (HalfFloat<T>) {
    T rounded = convert<T>(value);
    const bool is_positive = convert<double>(rounded) > 0;
    rounded.bits = is_positive ? rounded.bits - 1 : (rounded.bits | 0x8000) + 1;
    return convert<double>(rounded);
  } else {
    return std::nextafter(static_cast<T>(value), -std::numeric_limits<T>::infinity());
  }
}

template <class T>
void fill_reals(std::span<T> out, double low, double high, Rng& rng) {
  double least = nearest<T>(low) >= low ? nearest<T>(low) : -below_nearest<T>(-low);
  double most = below_nearest<T>(high);
  if (least > most) {
    least = most = nearest<T>(low);
  }
  for (T& element : out) {
    const double t = sizeof(T) == 8 ? rng.uniform() : rng.next_u32() * 0x1p-32;
    // Unlike low + t * (high - low), this cannot overflow.
    element = convert<T>(std::clamp((1 - t) * low + t * high, least, most));
  }
}

template <class T>
void fill_integers(std::span<T> out, double low, double high, Rng& rng) {
  using Limits = std::numeric_limits<T>;
  const auto to_bits = [](double whole) {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): int8_t is a number here.
    return static_cast<uint64_t>(convert<T>(std::max<double>(whole, Limits::min())));
  };
  const uint64_t first = to_bits(std::ceil(low));
  const uint64_t count = to_bits(std::floor(high)) - first + 1;  // Zero stands for 2^64.
  for (T& element : out) {
    element = static_cast<T>(first + (count == 0 ? rng.next_u64() : rng.below(count)));
  }
}

}  // namespace

void check_uniform_range(std::span<const double> range, DType dtype) {
  require(range.size() == 2, "'range' must be two numbers, [low, high], but has ", range.size());
  const double low = range[0];
  const double high = range[1];
  require(std::isfinite(low) && std::isfinite(high) && low <= high,
          "'range' must be finite, with the low end first, but is ", range);
  visit_dtype(dtype, [&]<class T>() {
    if constexpr (std::integral<T>) {
      using Limits = std::numeric_limits<T>;
      require(std::max<double>(std::ceil(low), Limits::min()) <=
                  std::min(std::floor(high), static_cast<double>(Limits::max())),
              "'range' is ", range, ", which holds no ", dtype,
              " value. Widen it, or choose another 'dtype'");
    } else {
      require(std::isfinite(nearest<T>(low)) && std::isfinite(nearest<T>(high)), "'range' is ",
              range, ", which overflows ", dtype, ". Narrow it, or choose a wider 'dtype'");
    }
  });
}

void fill_uniformly(const TensorView& out, double low, double high, Rng& rng) {
  visit_dtype(out.dtype, [&]<class T>() {
    if constexpr (std::integral<T>) {
      fill_integers(out.values<T>(), low, high, rng);
    } else {
      fill_reals(out.values<T>(), low, high, rng);
    }
  });
}

}  // namespace stoker::operators
