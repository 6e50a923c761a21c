#pragma once

#include <stoker/kernels/reduce/total_place.cuh>
#include <stoker/kernels/reduce/window.cuh>

// The arithmetic of each fold on a GPU. There is a rule for each size of element rather than for
// each dtype, to have fewer kernels. A rule has:
//
//   Bits, Total         An element, and what is gathered from several. That of none is 0.
//   is_bool, byte_flip  If the elements are bytes: whether to make each 0 or 1, and bits to invert.
//   with_step(visit)    Calls `visit` with a function from (total, bits, center) to the next total.
//   operator()          Joins two totals.
//   store(total, place)

namespace stoker::kernels {

/// The sum of bytes and the sum of their squares, in the two halves of a total. Both are exact, and
/// give any of the sums with next to no float64 work, at which most GPUs are slow.
class ByteSums {
 public:
  using Bits = uint8_t;
  using Total = uint64_t;

  __device__ explicit ByteSums(const FoldLaunch& how)
      : is_bool(how.dtype == DType::Bool), bias_(how.dtype == DType::Int8 ? 128 : 0) {}

  __device__ static Total join(uint32_t sum, uint32_t squares) {
    return Total{squares} << 32 | sum;
  }

  __device__ uint32_t byte_flip() const { return bias_; }

  template <class Visit>
  __device__ void with_step(const Visit& visit) const {
    visit([](Total total, uint32_t byte, double) {
      return join(static_cast<uint32_t>(total) + byte, (total >> 32) + byte * byte);
    });
  }

  __device__ Total operator()(Total first, Total second) const { return first + second; }

  __device__ void store(Total total, const TotalPlace& place) const {
    const auto sum = static_cast<int32_t>(total);
    const auto rows = static_cast<int32_t>(place.rows);
    double result = 0;
    if (place.how.fold == Fold::Sum) {
      result = sum - bias_ * rows;
    } else if (rows > 0) {
      // Moving first to the byte nearest the center leaves nothing large to cancel. The squares
      // about that byte fit in 32 bits, so it is no matter that the terms wrap around.
      const int32_t nearest = min(max(__double2int_rn(place.center), -bias_), 255 - bias_);
      const int32_t origin = nearest + bias_;
      const int32_t deviations = sum - rows * origin;
      const uint32_t squares = (total >> 32) - static_cast<uint32_t>(origin) * (sum + deviations);
      const double rest = place.center - nearest;
      result = fma(rest, fma(rest, static_cast<double>(rows), -2.0 * deviations), 1.0 * squares);
    }
    place.store_sum(result);
  }

  bool is_bool;

 private:
  int32_t bias_;
};

/// The sums in float64 of larger elements.
template <class Unsigned>
class RealSums {
 public:
  using Bits = Unsigned;
  using Total = double;

  __device__ explicit RealSums(const FoldLaunch& how) : fold_(how.fold), dtype_(how.dtype) {}

  template <class Visit>
  __device__ void with_step(const Visit& visit) const {
    using Signed = std::make_signed_t<Bits>;
    using Real = std::conditional_t<sizeof(Bits) == 2, Float16,
                                    std::conditional_t<sizeof(Bits) == 4, float, double>>;
    using OtherReal = std::conditional_t<sizeof(Bits) == 2, BFloat16, Real>;
    if (is_unsigned_integer(dtype_)) {
      with_step_of<Bits>(visit);
    } else if (is_integer(dtype_)) {
      with_step_of<Signed>(visit);
    } else if (sizeof(Bits) == 2 && dtype_ == DType::BFloat16) {
      with_step_of<OtherReal>(visit);
    } else {
      with_step_of<Real>(visit);
    }
  }

  __device__ Total operator()(Total first, Total second) const { return first + second; }
  __device__ void store(Total total, const TotalPlace& place) const { place.store_sum(total); }

 private:
  template <class T>
  __device__ static double widen(Bits bits) {
    return convert_element<double>(from_bits<T>(bits));
  }

  template <class T, class Visit>
  __device__ void with_step_of(const Visit& visit) const {
    if (fold_ == Fold::Sum) {
      visit([](double total, Bits bits, double) { return total + widen<T>(bits); });
    } else if (sizeof(Bits) > 2 && fold_ == Fold::Deviations) {
      visit(
          [](double total, Bits bits, double center) { return total + (widen<T>(bits) - center); });
    } else {
      visit([](double total, Bits bits, double center) {
        const double deviation = widen<T>(bits) - center;
        return fma(deviation, deviation, total);
      });
    }
  }

  Fold fold_;
  DType dtype_;
};

/// Sums of integers, modulo 2^64.
template <class Unsigned>
class WrappingSums {
 public:
  using Bits = Unsigned;
  using Total = uint64_t;

  __device__ explicit WrappingSums(const FoldLaunch& how)
      : sign_(how.dtype == DType::Int32 ? Total{1} << 31 : 0) {}

  template <class Visit>
  __device__ void with_step(const Visit& visit) const {
    visit([this](Total total, Bits bits, double) { return total + ((bits ^ sign_) - sign_); });
  }

  __device__ Total operator()(Total first, Total second) const { return first + second; }
  __device__ void store(Total total, const TotalPlace& place) const { place.store_wrapped(total); }

 private:
  Total sign_;
};

/// Minima and maxima, both as the greatest of unsigned keys. NaN has the greatest of all.
template <class Unsigned>
class Extremes {
 public:
  using Bits = Unsigned;
  using Total = std::conditional_t<sizeof(Bits) == 8, uint64_t, uint32_t>;

  __device__ explicit Extremes(const FoldLaunch& how)
      : is_bool(how.dtype == DType::Bool),
        flip_((is_bool || is_unsigned_integer(how.dtype) ? 0 : kSign) ^
              (how.fold == Fold::Min ? kAll : 0)),
        negative_flip_(sizeof(Bits) > 1 && is_floating(how.dtype) ? kMagnitude : 0),
        infinity_(infinity_of(how.dtype)) {}

  __device__ uint32_t byte_flip() const { return flip_; }

  template <class Visit>
  __device__ void with_step(const Visit& visit) const {
    visit([this](Total total, Total bits, double) {
      if constexpr (sizeof(Bits) == 1) {
        return (*this)(total, bits);
      } else {
        return (*this)(total, (bits & kMagnitude) > infinity_ ? kAll : ordered(bits) ^ flip_);
      }
    });
  }

  __device__ Total operator()(Total first, Total second) const { return max(first, second); }

  __device__ void store(Total total, const TotalPlace& place) const {
    place.as<Bits>() = ordered(total ^ flip_);
  }

  bool is_bool;

 private:
  static constexpr Total kAll = std::numeric_limits<Bits>::max();
  static constexpr Total kMagnitude = kAll >> 1;
  static constexpr Total kSign = kMagnitude + 1;

  __device__ static Total infinity_of(DType dtype) {
    const int fraction_bits = sizeof(Bits) == 8         ? 52
                              : sizeof(Bits) == 4       ? 23
                              : dtype == DType::Float16 ? 10
                                                        : 7;
    return is_floating(dtype) ? kMagnitude >> fraction_bits << fraction_bits : kMagnitude;
  }

  // Turns a float into a signed integer of the same order, and back.
  __device__ Total ordered(Total bits) const {
    return (bits & kSign) != 0 ? bits ^ negative_flip_ : bits;
  }

  Total flip_;
  Total negative_flip_;
  Total infinity_;
};

}  // namespace stoker::kernels
