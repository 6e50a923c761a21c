#include <stoker/kernels/elementwise/broadcast.h>

#include <stoker/core/error.h>

#include <algorithm>

namespace stoker::kernels {
namespace {

Shape with_rank(Shape shape, int rank) {
  while (shape.rank() < rank) {
    shape.insert(0, 1);
  }
  return shape;
}

}  // namespace

Shape broadcast_shapes(const Shape& a, const Shape& b) {
  const int rank = std::max(a.rank(), b.rank());
  Shape result = with_rank(a, rank);
  const Shape other = with_rank(b, rank);
  for (int axis = 0; axis < rank; ++axis) {
    if (other[axis] == 1) {
      continue;
    }
    if (result[axis] == 1 || result[axis] == kUnknownExtent) {
      result[axis] = other[axis];
    }
    require(other[axis] == result[axis] || other[axis] == kUnknownExtent, "the shapes ", a, " and ",
            b, " do not broadcast: on axis ", axis - rank, " the extents are ", result[axis],
            " and ", other[axis], ", but they must be equal, or one of them must be 1");
  }
  return result;
}

void check_broadcasts_to(const Shape& operand, const Shape& result) {
  const int skipped = result.rank() - operand.rank();
  bool fits = skipped >= 0;
  for (int axis = 0; fits && axis < operand.rank(); ++axis) {
    fits = operand[axis] == 1 || operand[axis] == result[skipped + axis];
  }
  require(fits, "an operand of shape ", operand, " does not broadcast to ", result);
}

void merge_broadcast_axes(Shape& result, std::span<Shape> operands) {
  for (const Shape& operand : operands) {
    check_broadcasts_to(operand, result);
  }
  result = with_rank(result, 1);
  for (Shape& operand : operands) {
    operand = with_rank(operand, result.rank());
  }

  for (int axis = result.rank() - 1; axis > 0; --axis) {
    const auto treats_both_alike = [&](const Shape& operand) {
      return (operand[axis - 1] == 1) == (operand[axis] == 1);
    };
    const auto merge = [&](Shape& shape) {
      shape[axis - 1] *= shape[axis];
      shape.erase(axis);
    };
    if (result[axis - 1] == 1 || result[axis] == 1 ||
        std::ranges::all_of(operands, treats_both_alike)) {
      merge(result);
      std::ranges::for_each(operands, merge);
    }
  }
}

}  // namespace stoker::kernels
