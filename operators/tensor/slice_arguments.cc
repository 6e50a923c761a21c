#include <stoker/operators/tensor/slice_arguments.h>

#include <algorithm>
#include <cmath>

namespace stoker::operators {
namespace {

// Beyond any real extent, and small enough that sums of coordinates are exact.
constexpr double kMaxCoordinate = 1e15;

/// One of start, end and size for each sliced axis, or else not given.
struct Bound {
  std::string_view name;
  bool relative = false;
  std::array<double, Shape::kCapacity> values{};

  bool given() const { return !name.empty(); }
};

struct Slice {
  Shape axes;
  bool positional = false;
  Bound start;
  Bound end;
  Bound size;
};

/// Where arguments are read from. With no sample, they are all constant.
template <class T>
std::span<const T> read_list(const PerSample<std::vector<T>>& argument, Sample* sample) {
  return sample != nullptr ? argument(*sample) : std::span(argument.constant());
}

/// What an input without a layout is taken for.
Layout assumed_layout(int rank) {
  constexpr std::array kByRank = {"", "", "HW", "HWC", "DHWC"};
  return rank < std::ssize(kByRank) ? kByRank[rank] : "";
}

Shape find_axes(const SliceArguments& arguments, Sample* sample, int rank, const Layout& given) {
  const Layout layout = given.empty() ? assumed_layout(rank) : given;
  Shape axes;
  const auto add = [&](int64_t axis) {
    require(axis >= -rank && axis < rank, "cannot slice axis ", axis, ": there are ", rank,
            " to choose from; set 'axes' or 'axis_names'");
    axis += axis < 0 ? rank : 0;
    require(std::ranges::count(axes, axis) == 0, "axis ", axis, " is sliced twice");
    axes.push_back(axis);
  };
  if (arguments.axes.given()) {
    std::ranges::for_each(read_list(arguments.axes, sample), add);
  } else if (arguments.axis_names || !layout.empty()) {
    const Layout names = arguments.axis_names.value_or("WH");
    for (const char name : names.names()) {
      require(layout.contains(name), "cannot slice axis '", name, "': it is not among ", layout,
              "; set 'axes' or 'axis_names'");
      add(layout.find(name));
    }
  } else {
    add(1);
    add(0);
  }
  for (int axis = 0, count = axes.rank() == 0 ? rank : 0; axis < count; ++axis) {
    add(axis);
  }
  return axes;
}

Bound make_bound(std::string_view name, bool relative, const ConstTensorView& values,
                 int axis_count) {
  require(values.size() == axis_count || values.size() == 1, "'", name, "' has ", values.size(),
          " values, but ", axis_count, " axes are sliced; give one value for each");
  Bound bound{name, relative};
  for (int i = 0; i < axis_count; ++i) {
    bound.values[i] = values.get<double>(values.size() == 1 ? 0 : i);
    require(std::abs(bound.values[i]) <= kMaxCoordinate, "'", name, "' must be finite and within ",
            kMaxCoordinate, " of zero, but has ", bound.values[i]);
  }
  return bound;
}

Slice read_named(const SliceArguments& arguments, Sample* sample, const Shape& axes) {
  Slice slice{axes};
  const auto read = [&]<class T>(Bound& bound, std::string_view name,
                                 const PerSample<std::vector<T>>& argument) {
    if (argument.given()) {
      const std::span<const T> list = read_list(argument, sample);
      const ConstTensorView values{std::as_bytes(list).data(), dtype_of<T>, {std::ssize(list)}};
      bound = make_bound(name, std::floating_point<T>, values, axes.rank());
    }
  };
  read(slice.start, "start", arguments.start);
  read(slice.start, "rel_start", arguments.rel_start);
  read(slice.end, "end", arguments.end);
  read(slice.end, "rel_end", arguments.rel_end);
  read(slice.size, "shape", arguments.shape);
  read(slice.size, "rel_shape", arguments.rel_shape);
  return slice;
}

Slice read_positional(const SliceArguments& arguments, Sample& sample, const Shape& axes) {
  const auto read = [&](int input, std::string_view name, bool normalized) {
    const ConstTensorView values = sample.input(input);
    return make_bound(name, normalized && is_floating(values.dtype), values, axes.rank());
  };
  return {.axes = axes,
          .positional = true,
          .start = read(1, "anchor", arguments.normalized_anchor),
          .size = read(2, "shape", arguments.normalized_shape)};
}

/// The start and the end on sliced axis number `i`. Fractions such as 0.35 of 10 are common, and
/// the precision of each product decides such ties. It is chosen to decide them as DALI does.
std::pair<int64_t, int64_t> find_range(const Slice& slice, int i, int64_t extent) {
  const auto whole = static_cast<double>(extent);
  const auto absolute = [&](const Bound& bound) {
    const double value = bound.values[i] * (bound.relative ? whole : 1);
    return bound.relative && !slice.positional ? static_cast<float>(value) : value;
  };
  const double start = absolute(slice.start);
  double end = slice.end.given() ? absolute(slice.end) : whole;
  if (slice.size.given()) {
    require(slice.size.values[i] >= 0, "'", slice.size.name, "' must not be negative, but has ",
            slice.size.values[i]);
    if (slice.start.relative && slice.size.relative) {
      end = (slice.start.values[i] + slice.size.values[i]) * whole;
    } else if (slice.positional || slice.size.relative) {
      end = start + absolute(slice.size);
    } else {
      end = std::round(start) + slice.size.values[i];
    }
    end = std::max(start, end);
  }
  require(std::max(std::abs(start), std::abs(end)) <= kMaxCoordinate, "the slice from ", start,
          " to ", end, " on axis ", slice.axes[i], " reaches past the limit of ", kMaxCoordinate);
  require(start <= end, "the slice starts at ", start, " on axis ", slice.axes[i],
          ", after its end at ", end);
  return {std::llround(start), std::llround(end)};
}

}  // namespace

void SliceArguments::validate_slice() const {
  require(!start.given() || !rel_start.given(), "give 'start' or 'rel_start', not both");
  require(end.given() + rel_end.given() + shape.given() + rel_shape.given() <= 1,
          "give only one of 'end', 'rel_end', 'shape' and 'rel_shape'");
  require(!axes.given() || !axis_names, "give 'axes' or 'axis_names', not both");
}

Shape SliceArguments::infer_slice(const InputSpecs& inputs, const Shape& extents,
                                  const Layout& layout, bool is_trimmed) const {
  const std::array<const PerSampleBase*, 6> bounds = {&start,   &rel_start, &end,
                                                      &rel_end, &shape,     &rel_shape};
  const bool named = std::ranges::any_of(bounds, &PerSampleBase::given);
  require(inputs.size() == (named ? 1 : 3),
          "give the slice either as two more inputs, its anchor and its shape, or by the arguments "
          "'start', 'end' and 'shape' or their 'rel_' forms");
  for (int input = 1; input < inputs.size(); ++input) {
    require(inputs[input].rank() <= 1, "the ", input == 1 ? "anchor" : "shape",
            " input must be a list of numbers, but has ", inputs[input].rank(), " axes");
  }
  if (!axes.is_constant()) {
    return Shape::filled(extents.rank(), kUnknownExtent);
  }

  const Shape sliced = find_axes(*this, nullptr, extents.rank(), layout);
  Shape result = extents;
  for (const int64_t axis : sliced) {
    result[axis] = kUnknownExtent;
  }
  if (is_trimmed || !named || !std::ranges::all_of(bounds, &PerSampleBase::is_constant)) {
    return result;
  }
  const Slice slice = read_named(*this, nullptr, sliced);
  const bool fixed_size = shape.given() || (end.given() && !rel_start.given());
  for (int i = 0; i < sliced.rank(); ++i) {
    const int64_t extent = extents[sliced[i]];
    if (fixed_size || extent != kUnknownExtent) {
      const auto [first, last] = find_range(slice, i, std::max<int64_t>(extent, 0));
      result[sliced[i]] = last - first;
    }
  }
  return result;
}

Box SliceArguments::slice_box(Sample& sample, const Shape& extents, const Layout& layout) const {
  const Shape sliced = find_axes(*this, &sample, extents.rank(), layout);
  const Slice slice = sample.input_count() > 1 ? read_positional(*this, sample, sliced)
                                               : read_named(*this, &sample, sliced);
  Box box = Box::whole(extents);
  for (int i = 0; i < sliced.rank(); ++i) {
    const auto [first, last] = find_range(slice, i, extents[sliced[i]]);
    box.start[sliced[i]] = first;
    box.shape[sliced[i]] = last - first;
  }
  return box;
}

}  // namespace stoker::operators
