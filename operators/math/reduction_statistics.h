#pragma once

#include <stoker/core/shape.h>

#include <string_view>

// Shape rules for a mean or a deviation that the user gives.

namespace stoker::operators {

Shape without_axes(const Shape& shape, const Shape& axes);

/// The shape `given` of a statistic, brought to the rank of the input's shape `in`. If it has the
/// extents that reducing `axes` leaves, it lies along the other axes. Otherwise it broadcasts as in
/// NumPy. `axes` may be null. Throws unless each extent is then the input's or 1.
Shape align_statistic(std::string_view name, const Shape& given, const Shape& in,
                      const Shape* axes);

/// Throws unless `aligned`, which is what became of `given`, has 1 on each of `axes`.
void check_constant_along(std::string_view name, const Shape& given, const Shape& aligned,
                          const Shape& axes);

}  // namespace stoker::operators
