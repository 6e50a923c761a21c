#include <stoker/operators/tensor/pad_arguments.h>

#include <stoker/operators/tensor/axis_arguments.h>
#include <stoker/operators/tensor/exact_values.h>

#include <algorithm>

namespace stoker::operators {
namespace {

using kernels::Padding;
using Integers = std::span<const int64_t>;

/// One sample's values of the arguments that are lists.
struct Lists {
  Integers axes;
  Integers shape;
  Integers align;
  Integers pad_width;
};

void check_range(std::string_view name, Integers values, int64_t least) {
  require(
      std::ranges::all_of(values, [&](int64_t n) { return n >= least && n <= kMaxPaddedExtent; }),
      "'", name, "' must hold numbers from ", least, " to 2^56, but is ", values);
}

void check_values(const Lists& lists) {
  check_range("shape", lists.shape, -1);
  check_range("align", lists.align, 1);
  check_range("pad_width", lists.pad_width, 0);
  require(lists.pad_width.size() % 2 == 0, "'pad_width' is ", lists.pad_width,
          "; give two widths for each axis, one before it and one after");
}

Lists constant_lists(const PadArguments& pad) {
  return {pad.axes.constant(), pad.shape.constant(), pad.align.constant(),
          pad.pad_width.constant()};
}

/// Of `axes`, which are all there are, those that `pad_width` is for when the user names none.
Shape default_width_axes(const Shape& axes, const Layout& layout, Integers pad_width) {
  if (std::ssize(pad_width) == 2 * axes.rank()) {
    return axes;
  }
  Shape spatial;
  for (const int64_t axis : axes) {
    if (layout.contains('C') && !Layout("CFN").contains(layout[axis])) {
      spatial.push_back(axis);
    }
  }
  if (spatial.rank() == 0 || std::ssize(pad_width) != 2 * spatial.rank()) {
    throw ArgumentError(
        "'pad_width' has ", pad_width.size(), " values, but the input takes ", 2 * axes.rank(),
        " for all its axes",
        spatial.rank() == 0 ? "" : concat(" or ", 2 * spatial.rank(), " for the spatial ones"),
        "; say which are meant with 'axes' or 'axis_names'");
  }
  return spatial;
}

Shape padded_axes(const PadArguments& pad, const Lists& lists, int rank, const Layout& layout) {
  // For `shape` and `align`, as in DALI, naming no axes means all of them.
  const bool has_widths = pad.pad_width.given();
  if (pad.axis_names && (has_widths || !pad.axis_names->empty())) {
    return axes_by_name(*pad.axis_names, layout);
  }
  const bool has_axes = has_widths ? pad.axes.given() : !lists.axes.empty();
  Shape axes = has_axes ? axes_by_number(lists.axes, rank) : all_axes(rank);
  if (pad.axis_order) {
    for (int64_t& axis : axes) {
      axis = std::ranges::find(*pad.axis_order, axis) - pad.axis_order->begin();
    }
  }
  return has_widths && !has_axes ? default_width_axes(axes, layout, lists.pad_width) : axes;
}

/// The value of `shape` or `align` for padded axis number `index` of `count`.
int64_t entry(std::string_view name, Integers values, int index, int count, int64_t otherwise) {
  require(values.size() <= 1 || std::ssize(values) == count, "'", name, "' has ", values.size(),
          " values, but ", count, " axes are padded; give one value, or one for each");
  return values.empty() ? otherwise : values[values.size() == 1 ? 0 : index];
}

/// An unknown extent gets no padding from `shape` and `align`.
Padding find_widths(const PadArguments& pad, const Lists& lists, const Shape& extents,
                    const Layout& layout, const Shape& largest) {
  check_values(lists);
  const Shape axes = padded_axes(pad, lists, extents.rank(), layout);
  const int count = axes.rank();
  Padding padding{Shape::filled(extents.rank(), 0), Shape::filled(extents.rank(), 0), pad.mode};
  require(!pad.pad_width.given() || std::ssize(lists.pad_width) == 2 * count, "'pad_width' has ",
          lists.pad_width.size(), " values, but the number of padded axes is ", count,
          "; give two for each");
  for (int index = 0; index < count; ++index) {
    const auto axis = static_cast<int>(axes[index]);
    if (pad.pad_width.given()) {
      padding.before[axis] = lists.pad_width[2 * index];
      padding.after[axis] = lists.pad_width[2 * index + 1];
      continue;
    }
    const int64_t least = entry("shape", lists.shape, index, count, -1);
    const int64_t multiple = entry("align", lists.align, index, count, 1);
    if (extents[axis] != kUnknownExtent) {
      const int64_t extent = least > 0 ? std::max(least, extents[axis]) : largest[axis];
      padding.after[axis] = (extent + multiple - 1) / multiple * multiple - extents[axis];
    }
  }
  return padding;
}

}  // namespace

void set_fill(const ConstTensorView& value, DType dtype, Padding& padding) {
  require(value.size() == 1, "'fill_value' must be one number, but has the shape ", value.shape);
  convert_exactly(value, {padding.fill.data(), dtype, {}}, "'fill_value'", Fractions::Refuse);
}

void PadArguments::validate() const {
  require(!axes.given() || !axis_names, "give 'axes' or 'axis_names', not both");
  require(!pad_width.given() || (!shape.given() && !align.given()),
          "give either 'pad_width' or 'shape' and 'align', not both");
  require(!fill_value.given() || mode == kernels::PadMode::Constant,
          "'fill_value' is for the mode \"constant\", but the mode is \"", mode,
          "\"; leave it out");
  check_values(constant_lists(*this));
}

TensorSpec PadArguments::infer(const TensorSpec& in) const {
  if (fill_value.given() && fill_value.is_constant()) {
    Padding unused;
    set_fill(fill_value.constant().view(), in.dtype, unused);
  }
  if (!axes.is_constant() || !shape.is_constant() || !align.is_constant() ||
      !pad_width.is_constant()) {
    return {in.dtype, Shape::filled(in.rank(), kUnknownExtent), in.layout};
  }
  // An extent that is known is the same in every sample, and so the largest.
  const Padding widths = find_widths(*this, constant_lists(*this), in.shape, in.layout, in.shape);
  return {in.dtype, widths.padded(in.shape), in.layout};
}

Padding PadArguments::padding(Sample& sample, const Shape& largest) const {
  const TensorSpec& spec = sample.input_spec(0);
  const Lists lists{axes(sample), shape(sample), align(sample), pad_width(sample)};
  Padding result = find_widths(*this, lists, sample.input_shape(0), spec.layout, largest);
  if (fill_value.given()) {
    set_fill(fill_value(sample), spec.dtype, result);
  }
  return result;
}

}  // namespace stoker::operators
