#include <stoker/operators/transforms/affine.h>

#include <cmath>
#include <numbers>

namespace stoker::operators {
namespace {

struct Turn {
  double cos;
  double sin;
};

Turn turn_by(double degrees) {
  require(std::isfinite(degrees), "'angle' must be finite, but is ", degrees);
  int quarters = 0;
  const double rest = std::remquo(degrees, 90.0, &quarters) * (std::numbers::pi / 180);
  Turn turn{std::cos(rest), std::sin(rest)};
  for (int quarter = 0; quarter < (quarters & 3); ++quarter) {
    turn = {-turn.sin, turn.cos};
  }
  return turn;
}

}  // namespace

Affine::Affine(int64_t dimensions) : dimensions_(static_cast<int>(dimensions)) {
  require(dimensions >= 1 && dimensions <= kMaxDimensions, "a transform has from 1 to ",
          kMaxDimensions, " dimensions, but this one would have ", dimensions);
  for (int row = 0; row < dimensions_; ++row) {
    at(row, row) = 1;
  }
}

Affine Affine::read(const ConstTensorView& values, int64_t dimensions) {
  Affine affine(dimensions);
  for (int row = 0; row < dimensions; ++row) {
    for (int column = 0; column <= dimensions; ++column) {
      const auto value = values.get<double>(row * (dimensions + 1) + column);
      require(std::isfinite(value), "the matrix must be finite, but has the value ", value);
      affine.at(row, column) = value;
    }
  }
  return affine;
}

Affine Affine::rotation(double degrees) {
  const auto [cos, sin] = turn_by(degrees);
  Affine affine(2);
  affine.rows_[0] = {cos, -sin};
  affine.rows_[1] = {sin, cos};
  return affine;
}

Affine Affine::rotation(double degrees, std::span<const float> axis) {
  const double length =
      axis.size() == 3 ? std::hypot(double{axis[0]}, double{axis[1]}, double{axis[2]}) : 0;
  require(length > 0 && std::isfinite(length),
          "'axis' must be three finite numbers (x, y, z) that are not all zero, but is ", axis);
  const auto [cos, sin] = turn_by(degrees);
  const double unit[] = {axis[0] / length, axis[1] / length, axis[2] / length};
  Affine affine(3);
  for (int row = 0; row < 3; ++row) {
    const int next = (row + 1) % 3;
    const int last = (row + 2) % 3;
    affine.at(row, row) = unit[row] * unit[row] + (1 - unit[row] * unit[row]) * cos;
    affine.at(row, next) = unit[row] * unit[next] * (1 - cos) - unit[last] * sin;
    affine.at(row, last) = unit[row] * unit[last] * (1 - cos) + unit[next] * sin;
  }
  return affine;
}

Affine Affine::then(const Affine& next) const {
  require(next.dimensions_ == dimensions_, "cannot combine a transform of ", dimensions_,
          " dimensions with one of ", next.dimensions_, "; give each a value for every coordinate");
  Affine product(dimensions_);
  for (int row = 0; row < dimensions_; ++row) {
    for (int column = 0; column <= dimensions_; ++column) {
      double sum = column == dimensions_ ? next.offset(row) : 0;
      for (int inner = 0; inner < dimensions_; ++inner) {
        sum += next.at(row, inner) * at(inner, column);
      }
      product.at(row, column) = sum;
    }
  }
  return product;
}

Affine Affine::taking(std::span<const double> from, std::span<const double> to) const {
  Affine moved = *this;
  for (int row = 0; row < dimensions_; ++row) {
    moved.offset(row) = to[row];
    for (int column = 0; column < dimensions_; ++column) {
      moved.offset(row) -= at(row, column) * from[column];
    }
  }
  return moved;
}

Affine Affine::inverse() const {
  // Gauss-Jordan elimination. Moved to the right-hand side, the offsets are one more column there.
  Affine left = *this;
  Affine right(dimensions_);
  for (int row = 0; row < dimensions_; ++row) {
    right.offset(row) = -offset(row);
  }
  for (int column = 0; column < dimensions_; ++column) {
    int pivot = column;
    for (int row = column + 1; row < dimensions_; ++row) {
      pivot = std::abs(left.at(row, column)) > std::abs(left.at(pivot, column)) ? row : pivot;
    }
    std::swap(left.rows_[column], left.rows_[pivot]);
    std::swap(right.rows_[column], right.rows_[pivot]);
    const double divisor = left.at(column, column);
    require(divisor != 0, "the matrix is singular, so it cannot be inverted");
    for (int index = 0; index <= dimensions_; ++index) {
      left.at(column, index) /= divisor;
      right.at(column, index) /= divisor;
    }
    for (int row = 0; row < dimensions_; ++row) {
      const double factor = row == column ? 0 : left.at(row, column);
      for (int index = 0; index <= dimensions_; ++index) {
        left.at(row, index) -= factor * left.at(column, index);
        right.at(row, index) -= factor * right.at(column, index);
      }
    }
  }
  return right;
}

}  // namespace stoker::operators
