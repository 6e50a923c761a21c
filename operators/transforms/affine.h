#pragma once

#include <stoker/core/tensor_view.h>

#include <array>
#include <span>

namespace stoker::operators {

/// An affine transform of points (x, y, z, ...), as a matrix whose last column is the offset.
class Affine {
 public:
  static constexpr int kMaxDimensions = 6;

  /// The identity. Throws unless `dimensions` is from 1 to `kMaxDimensions`.
  explicit Affine(int64_t dimensions);

  /// From the first `dimensions` * (`dimensions` + 1) elements of `values`, row by row.
  static Affine read(const ConstTensorView& values, int64_t dimensions);

  /// Turns the x axis towards the y axis. Multiples of 90 degrees are exact.
  static Affine rotation(double degrees);
  /// By the right-hand rule. Throws unless `axis` has three values and a direction.
  static Affine rotation(double degrees, std::span<const float> axis);

  int dimensions() const { return dimensions_; }
  double& at(int row, int column) { return rows_[row][column]; }
  double at(int row, int column) const { return rows_[row][column]; }
  double& offset(int row) { return rows_[row][dimensions_]; }
  double offset(int row) const { return rows_[row][dimensions_]; }

  /// Applies this, and then `next`. Throws unless they have the same dimensions.
  Affine then(const Affine& next) const;

  /// The same factors, with the offsets that take the point `from` to `to`.
  Affine taking(std::span<const double> from, std::span<const double> to) const;

  /// Throws if there is none.
  Affine inverse() const;

 private:
  int dimensions_;
  std::array<std::array<double, kMaxDimensions + 1>, kMaxDimensions> rows_{};
};

}  // namespace stoker::operators
