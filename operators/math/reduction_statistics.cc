#include <stoker/operators/math/reduction_statistics.h>

#include <stoker/core/error.h>
#include <stoker/kernels/reduce/reduce_plan.h>

namespace stoker::operators {

Shape without_axes(const Shape& shape, const Shape& axes) {
  Shape rest;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (std::ranges::count(axes, axis) == 0) {
      rest.push_back(shape[axis]);
    }
  }
  return rest;
}

Shape align_statistic(std::string_view name, const Shape& given, const Shape& in,
                      const Shape* axes) {
  if (axes != nullptr && given == without_axes(in, *axes)) {
    return kernels::kept_shape(in, *axes);
  }
  Shape aligned = given;
  while (aligned.rank() < in.rank()) {
    aligned.insert(0, 1);
  }
  while (aligned.rank() > in.rank() && aligned[0] == 1) {
    aligned.erase(0);
  }
  const auto fits = [](int64_t extent, int64_t full) { return extent == full || extent == 1; };
  require(std::ranges::equal(aligned, in, fits), name, " has shape ", given,
          ", which does not broadcast to the input's shape ", in,
          "; each extent must be the input's or 1");
  return aligned;
}

void check_constant_along(std::string_view name, const Shape& given, const Shape& aligned,
                          const Shape& axes) {
  for (const int64_t axis : axes) {
    const int64_t extent = aligned[static_cast<int>(axis)];
    require(extent == 1, name, " has shape ", given, ", and so ", extent, " values along axis ",
            axis, ", which is reduced; give one value along it, or leave it out of the axes");
  }
}

}  // namespace stoker::operators
