#pragma once

#include <stoker/kernels/colour/colour_matrix.h>

// Enough algebra to compose colour matrices in double precision.

namespace stoker::operators::colour {

using Vector3 = std::array<double, 3>;
using Matrix3 = std::array<Vector3, 3>;

inline constexpr Matrix3 kIdentity = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

constexpr Matrix3 product(const Matrix3& left, const Matrix3& right) {
  Matrix3 result{};
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) {
      for (int k = 0; k < 3; ++k) {
        result[row][column] += left[row][k] * right[k][column];
      }
    }
  }
  return result;
}

constexpr Matrix3 inverse(const Matrix3& matrix) {
  const auto cofactor = [&](int row, int column) {
    const auto at = [&](int down, int across) {
      return matrix[(row + down) % 3][(column + across) % 3];
    };
    return at(1, 1) * at(2, 2) - at(1, 2) * at(2, 1);
  };
  double determinant = 0;
  for (int column = 0; column < 3; ++column) {
    determinant += matrix[0][column] * cofactor(0, column);
  }
  Matrix3 result{};
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) {
      result[column][row] = cofactor(row, column) / determinant;
    }
  }
  return result;
}

inline kernels::ColourMatrix to_colour_matrix(const Matrix3& weights, const Vector3& offsets) {
  kernels::ColourMatrix result;
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) {
      result.weights[row][column] = static_cast<float>(weights[row][column]);
    }
    result.offsets[row] = static_cast<float>(offsets[row]);
  }
  return result;
}

}  // namespace stoker::operators::colour
