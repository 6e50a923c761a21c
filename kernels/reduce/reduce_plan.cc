#include <stoker/kernels/reduce/reduce_plan.h>

#include <stoker/core/error.h>

namespace stoker::kernels {

Shape kept_shape(Shape shape, const Shape& axes) {
  for (const int64_t axis : axes) {
    shape[static_cast<int>(axis)] = 1;
  }
  return shape;
}

int64_t group_size(const Shape& shape, const Shape& kept) {
  const auto fits = [](int64_t extent, int64_t left) { return left == extent || left == 1; };
  require(std::ranges::equal(shape, kept, fits), "shape ", shape, " cannot be reduced to shape ",
          kept, "; each extent must stay or become 1");
  Shape group = shape;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    group[axis] = kept[axis] == 1 ? shape[axis] : 1;
  }
  return group.volume();
}

ReducePlan::ReducePlan(const Shape& shape, const Shape& kept) {
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    if (shape[axis] == 1) {
      continue;
    }
    const bool is_reduced = kept[axis] == 1;
    if (rank == 0 || axes[rank - 1].is_reduced() != is_reduced) {
      axes[rank++] = {1, size, is_reduced ? 0 : groups};
    }
    axes[rank - 1].extent *= shape[axis];
    size *= shape[axis];
    groups *= kept[axis];
  }
  if (rank == 0) {
    axes[rank++] = {1, 1, 1};
  }
  axes[rank] = {1, size, axes[rank - 1].is_reduced() ? groups : 0};
  ++rank;
  std::reverse(axes.begin(), axes.begin() + rank);
}

}  // namespace stoker::kernels
