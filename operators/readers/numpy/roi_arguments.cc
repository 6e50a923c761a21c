#include <stoker/operators/readers/numpy/roi_arguments.h>

#include <stoker/operators/tensor/axis_arguments.h>
#include <stoker/operators/tensor/exact_values.h>

#include <cmath>

namespace stoker::operators {
namespace {

// Beyond any real extent, and small enough that sums of coordinates are exact.
constexpr double kMaxRoiCoordinate = 1e15;

/// An argument's value for each of the region's axes, if it was given.
using RoiValues = std::optional<std::array<double, kMaxRank>>;

template <class T>
RoiValues read_roi_values(std::string_view name, const PerSample<std::vector<T>>& argument,
                          Sample* sample, int count) {
  if (!argument.given() || (sample == nullptr && !argument.is_constant())) {
    return std::nullopt;
  }
  const std::span<const T> list =
      sample != nullptr ? argument(*sample) : std::span(argument.constant());
  require(std::ssize(list) == count || list.size() == 1, "'", name, "' has ", list.size(),
          " values, but the region has ", count, " axes; give one for each, or set 'roi_axes'");
  std::array<double, kMaxRank> values{};
  for (int index = 0; index < count; ++index) {
    values[index] = static_cast<double>(list[list.size() == 1 ? 0 : index]);
    require(std::abs(values[index]) <= kMaxRoiCoordinate, "'", name, "' must be finite and within ",
            kMaxRoiCoordinate, " of zero, but has ", values[index]);
  }
  return values;
}

struct RoiBounds {
  RoiBounds(const RoiArguments& given, Sample* sample, int count)
      : start(read_roi_values("roi_start", given.roi_start, sample, count)),
        rel_start(read_roi_values("rel_roi_start", given.rel_roi_start, sample, count)),
        end(read_roi_values("roi_end", given.roi_end, sample, count)),
        rel_end(read_roi_values("rel_roi_end", given.rel_roi_end, sample, count)),
        size(read_roi_values("roi_shape", given.roi_shape, sample, count)),
        rel_size(read_roi_values("rel_roi_shape", given.rel_roi_shape, sample, count)) {}

  /// The start and the end on the region's axis number `i`, before they are rounded.
  std::pair<double, double> range(int i, double extent) const {
    // Single precision decides ties, such as 0.35 of 10, as DALI does.
    const auto scaled = [&](const RoiValues& fractions) -> double {
      return static_cast<float>((*fractions)[i] * extent);
    };
    const double first = start ? (*start)[i] : rel_start ? scaled(rel_start) : 0;
    if (size) {
      return {std::round(first), std::round(first) + (*size)[i]};
    }
    if (rel_size && rel_start) {
      const double last = ((*rel_start)[i] + (*rel_size)[i]) * extent;
      return {first, (*rel_size)[i] < 0 ? last : std::max(first, last)};
    }
    if (rel_size) {
      return {first, first + scaled(rel_size)};
    }
    return {first, end ? (*end)[i] : rel_end ? scaled(rel_end) : extent};
  }

  RoiValues start, rel_start, end, rel_end, size, rel_size;
};

}  // namespace

void RoiArguments::validate_roi() const {
  require(!roi_start.given() || !rel_roi_start.given(),
          "give 'roi_start' or 'rel_roi_start', not both");
  require(roi_end.given() + rel_roi_end.given() + roi_shape.given() + rel_roi_shape.given() <= 1,
          "give only one of 'roi_end', 'rel_roi_end', 'roi_shape' and 'rel_roi_shape'");
  require(std::ranges::all_of(roi_shape.constant(), [](int64_t size) { return size >= 0; }),
          "'roi_shape' must not be negative, but is ", roi_shape.constant());
}

void RoiArguments::check_roi(DType dtype, int rank) const {
  if (!has_roi()) {
    return;
  }
  [[maybe_unused]] const RoiBounds checked(*this, nullptr, axes_of_roi(rank).rank());
  if (out_of_bounds_policy == OutOfBoundsPolicy::Pad) {
    Tensor value = Tensor::allocate(dtype, {});
    convert_exactly({reinterpret_cast<const std::byte*>(&fill_value), DType::Float64, {}},
                    value.mutable_view(), "'fill_value'", Fractions::Refuse);
  }
}

bool RoiArguments::has_roi() const { return std::ranges::any_of(bounds(), &PerSampleBase::given); }

bool RoiArguments::roi_is_constant() const {
  return std::ranges::all_of(bounds(), &PerSampleBase::is_constant);
}

Shape RoiArguments::axes_of_roi(int rank) const {
  try {
    return roi_axes.empty() ? all_axes(rank) : axes_by_number(roi_axes, rank);
  } catch (ArgumentError& error) {
    error.add_context("argument 'roi_axes'");
    throw;
  }
}

Box RoiArguments::roi(Sample* sample, const Shape& extents) const {
  Box box = Box::whole(extents);
  if (!has_roi()) {
    return box;
  }
  const Shape axes = axes_of_roi(extents.rank());
  const RoiBounds given(*this, sample, axes.rank());
  for (int i = 0; i < axes.rank(); ++i) {
    const int axis = static_cast<int>(axes[i]);
    const auto [first, last] = given.range(i, static_cast<double>(extents[axis]));
    require(first <= last, "the region starts at ", first, " on axis ", axis, ", after its end at ",
            last);
    require(std::max(-first, last) <= kMaxRoiCoordinate, "the region from ", first, " to ", last,
            " on axis ", axis, " reaches past the limit of ", kMaxRoiCoordinate);
    box.start[axis] = std::llround(first);
    box.shape[axis] = std::llround(last) - box.start[axis];
  }
  if (out_of_bounds_policy == OutOfBoundsPolicy::Error && !box.is_inside(extents)) {
    const std::string message =
        concat("the region ", box, " reaches outside the array, whose shape is ", extents,
               R"(; read less, or set 'out_of_bounds_policy' to "pad" or "trim_to_shape")");
    // One small array is one bad sample.
    require(sample != nullptr, message);
    throw DataError(message);
  }
  return out_of_bounds_policy == OutOfBoundsPolicy::TrimToShape ? Overlap(box, extents).in_image
                                                                : box;
}

Shape RoiArguments::roi_extents(const Shape& extents) const {
  if (!has_roi() || (extents.is_known() && roi_is_constant())) {
    return roi(nullptr, extents).shape;
  }
  const Shape axes = axes_of_roi(extents.rank());
  const RoiValues size = RoiBounds(*this, nullptr, axes.rank()).size;
  const bool is_fixed = size && out_of_bounds_policy != OutOfBoundsPolicy::TrimToShape;
  Shape shape = extents;
  for (int i = 0; i < axes.rank(); ++i) {
    shape[static_cast<int>(axes[i])] = is_fixed ? static_cast<int64_t>((*size)[i]) : kUnknownExtent;
  }
  return shape;
}

}  // namespace stoker::operators
