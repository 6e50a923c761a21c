#include <stoker/operators/tensor/axis_arguments.h>

#include <algorithm>
#include <numeric>

namespace stoker::operators {

Shape axes_by_number(std::span<const int64_t> numbers, int rank) {
  Shape axes;
  for (const int64_t number : numbers) {
    require(rank > 0, "axis ", number, " is out of range: a scalar has no axes");
    require(number >= -rank && number < rank, "axis ", number, " is out of range for ", rank,
            rank == 1 ? " axis" : " axes", "; use a number from ", -rank, " to ", rank - 1);
    const int64_t axis = number < 0 ? number + rank : number;
    if (std::ranges::count(axes, axis) != 0) {
      throw ArgumentError("axis ", axis, " is repeated in ",
                          std::vector(numbers.begin(), numbers.end()), "; list it once");
    }
    axes.push_back(axis);
  }
  return axes;
}

Shape axes_by_name(const Layout& names, const Layout& layout) {
  require(names.empty() || !layout.empty(), "'axis_names' is ", names,
          ", but the input has no layout; give it one, or use 'axes'");
  Shape axes;
  for (const char name : names.names()) {
    require(layout.contains(name), "axis '", name, "' is not in the input's layout ", layout);
    require(std::ranges::count(axes, layout.find(name)) == 0, "axis '", name, "' is repeated in ",
            names, "; list it once");
    axes.push_back(layout.find(name));
  }
  return axes;
}

Shape all_axes(int rank) {
  Shape axes = Shape::filled(rank, 0);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

void AxisArguments::validate_axes() const {
  if (axes && axis_names) {
    throw ArgumentError("give 'axes' or 'axis_names', not both; they are ", *axes, " and ",
                        *axis_names);
  }
}

Shape AxisArguments::find_axes(int rank, const Layout& layout) const {
  if (axes) {
    return axes_by_number(*axes, rank);
  }
  return axis_names ? axes_by_name(*axis_names, layout) : all_axes(rank);
}

void AxisArguments::renumber_axes(const Shape& order) {
  if (axes) {
    std::ranges::transform(axes_by_number(*axes, order.rank()), axes->begin(), [&](int64_t axis) {
      return std::ranges::find(order, axis) - order.begin();
    });
  }
}

}  // namespace stoker::operators
