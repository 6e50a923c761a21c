#pragma once

#include <stoker/core/tensor_view.h>
#include <stoker/kernels/context.h>

namespace stoker::kernels {

/// The numbers of one dtype that another holds once they are rounded to it, without saturating or
/// becoming infinite.
class FittingRange {
 public:
  FittingRange(DType from, DType to);

  /// Whether no number is left out.
  bool is_everything() const { return is_everything_; }

  /// Takes one number, converted to each of three types.
  constexpr bool contains(double real, int64_t as_signed, uint64_t as_unsigned) const {
    if (!is_integer(to_)) {
      const double size = real < 0 ? -real : real;
      return !(size >= overflow_ && size <= std::numeric_limits<double>::max());
    }
    if (is_floating(from_) && !(real >= -0x1p63 && real < 0x1p64)) {
      return false;
    }
    return real < 0 ? as_signed >= least_ : as_unsigned <= most_;
  }

  bool contains(const ConstTensorView& values, int64_t index) const {
    return contains(values.get<double>(index), values.get<int64_t>(index),
                    values.get<uint64_t>(index));
  }

 private:
  DType from_;
  DType to_;
  bool is_everything_ = false;
  int64_t least_ = 0;
  uint64_t most_ = 0;
  /// The least magnitude that rounds to infinity.
  double overflow_ = std::numeric_limits<double>::infinity();
};

/// Checks that all of `values` are in the `FittingRange` of `dtype`.
struct FitTask {
  ConstTensorView values;
  DType dtype;
  /// Throws the error for the first that is not.
  void (*refuse)(double value, DType dtype);
};

void run(CpuContext& cpu, const FitTask& task);
/// The tasks differ only in their values' addresses and shapes.
void run(GpuContext& gpu, std::span<const FitTask> tasks);

}  // namespace stoker::kernels
