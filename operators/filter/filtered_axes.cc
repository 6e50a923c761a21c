#include <stoker/operators/filter/filtered_axes.h>

namespace stoker::operators {

FilteredAxes::FilteredAxes(const TensorSpec& in) : layout_(in.layout), count_(in.rank()) {
  if (layout_.empty()) {
    require(count_ >= 1 && count_ <= 3,
            "without a layout the input must have 1 to 3 axes, but has ", count_,
            "; give it a layout, such as \"DHWC\" or \"FHWC\"");
    return;
  }
  std::string_view names = layout_.names();
  first_ = static_cast<int>(std::min(names.find_first_not_of("FC"), names.size()));
  names.remove_prefix(first_);
  if (names.ends_with('C')) {
    names.remove_suffix(1);
  }
  count_ = static_cast<int>(names.size());
  require(count_ >= 1 && count_ <= 3 && names.find_first_of("FC") == std::string_view::npos &&
              std::ranges::count(layout_.names(), 'F') <= 1,
          "the layout must have 1 to 3 axes to filter, with any F before them and any C before or "
          "after them, as \"HWC\" and \"FCDHW\" do, but is ",
          layout_, "; transpose the input");
}

void FilteredAxes::check_value_count(int64_t given, std::string_view name) const {
  require(given == 1 || given == count_, "'", name, "' has ", given, " values, but ", count_,
          " axes are filtered; give one for each axis but F and C, or one for all");
}

void FilteredAxes::for_each_part(Sample& sample, const Shape& out_shape, Visit visit) const {
  const ConstTensorView in = sample.input(0);
  const TensorView out = sample.output(0, out_shape);
  if (out.size() == 0) {
    return;
  }
  const int frame_axis = layout_.find('F');
  const auto part_of = [&]<class Byte>(const BasicTensorView<Byte>& whole, int64_t index) {
    const Shape& shape = whole.shape;
    kernels::BasicPlanes<Byte> part{
        .dtype = whole.dtype,
        .count = shape.slice(frame_axis + 1, first_).volume(),
        .channels = shape.slice(first_ + count_, shape.rank()).volume()};
    for (int axis = 0; axis < count_; ++axis) {
      part.extents[kernel_axis(axis)] = shape[position(axis)];
    }
    // While a GPU batch is learning its shapes, outputs have no memory.
    if (whole.data != nullptr) {
      part.data = whole.data + index * part.size() * size_of(whole.dtype);
    }
    return part;
  };
  const auto frames = frame_axis < 0 ? std::nullopt : std::optional(in.shape[frame_axis]);
  const int64_t parts = in.shape.slice(0, frame_axis + 1).volume();
  for (int64_t index = 0; index < parts; ++index) {
    visit(Frame(sample, index % frames.value_or(1), frames), part_of(in, index),
          part_of(out, index));
  }
}

TensorSpec filtered_spec(const TensorSpec& in, std::optional<DType> dtype) {
  const FilteredAxes checked(in);
  require(in.dtype != DType::Bool, "the input must hold numbers, but is bool; cast it first");
  require(dtype != DType::Bool, "'dtype' must be a type of numbers, but is bool");
  return {dtype.value_or(in.dtype), in.shape, in.layout};
}

}  // namespace stoker::operators
