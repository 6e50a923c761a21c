#include <stoker/kernels/warp/warp.h>
#include <stoker/operators/geometry/warp_arguments.h>
#include <stoker/operators/image/image_layout.h>

namespace stoker::operators {
namespace {

bool is_linear_filter(Interp filter) {
  require(filter == Interp::Nearest || filter == Interp::Linear,
          "'interp_type' must be nearest or linear, but is ", filter);
  return filter == Interp::Linear;
}

Shape warped_shape(Shape shape, const WarpedAxes& axes, const Shape& extents) {
  std::ranges::copy(extents, shape.begin() + axes.first);
  double elements = 1;
  for (const int64_t extent : shape) {
    elements *= extent == kUnknownExtent ? 1 : static_cast<double>(extent);
  }
  require(elements <= WarpArguments::kMaxOutputElements, "the output would have shape ", shape,
          ", and the limit is ", WarpArguments::kMaxOutputElements,
          " elements; give a smaller 'size'");
  return shape;
}

/// Reverses the coordinates, into the order of a shape.
kernels::WarpMap::Matrix matrix_of(const Affine& transform) {
  kernels::WarpMap::Matrix matrix{};
  for (int row = 0; row < transform.dimensions(); ++row) {
    for (int column = 0; column < transform.dimensions(); ++column) {
      matrix[2 - row][2 - column] = transform.at(row, column);
    }
    matrix[2 - row][3] = transform.offset(row);
  }
  return matrix;
}

/// Computes a region of one sample's output, with a task for each index of its leading axes.
struct WarpedRegion {
  WarpedAxes axes;
  /// One for each frame, or one for all.
  std::span<const kernels::WarpMap> maps;
  bool has_fill;
  double fill;

  void operator()(Sample& sample, const Box& out_box, const TensorView& out) const {
    const Box in_box = input_box(out_box, sample.input_shape(0));
    const StridedView in = sample.input_region(0, in_box);
    kernels::WarpTask task{
        .in = {in.data, in.dtype, with_channels(in.shape, 1), with_channels(in.strides, 0)},
        .out = {out.data, out.dtype, with_channels(out.shape, 1)},
        .has_fill = has_fill,
        .fill = fill};
    const Box spatial_out = spatial(out_box);
    const Box spatial_in = spatial(in_box);
    const int64_t planes = out.shape.slice(0, axes.first).volume();
    for (int64_t plane = 0; plane < planes; ++plane) {
      const int64_t frame =
          maps.size() > 1 ? out_box.start[0] + plane / (planes / out.shape[0]) : 0;
      task.map = maps[frame].between(spatial_out, spatial_in);
      task.in.data = in.shape.volume() == 0 ? nullptr : in.data + plane_offset(in, plane);
      // While a GPU batch is learning its shapes, outputs have no memory.
      task.out.data = out.data == nullptr ? nullptr : out.data + plane * task.out.size_bytes();
      plane == 0 ? sample.submit(task) : sample.submit_beside(task);
    }
  }

 private:
  /// The entries for (depth, height, width), with `missing` for the depth of an image.
  Shape spatial(const Shape& entries, int64_t missing) const {
    Shape three = axes.extents_of(entries);
    if (axes.count == 2) {
      three.insert(0, missing);
    }
    return three;
  }

  Box spatial(const Box& box) const { return {spatial(box.start, 0), spatial(box.shape, 1)}; }

  Shape with_channels(const Shape& entries, int64_t missing) const {
    Shape four = spatial(entries, missing);
    const int channel_axis = axes.first + axes.count;
    four.push_back(channel_axis < entries.rank() ? entries[channel_axis] : missing);
    return four;
  }

  int64_t plane_offset(const StridedView& in, int64_t plane) const {
    int64_t offset = 0;
    for (int axis = axes.first - 1; axis >= 0; --axis) {
      offset += plane % in.shape[axis] * in.strides[axis];
      plane /= in.shape[axis];
    }
    return offset;
  }

  /// A tap that lies outside this box lies outside the input too, on the same side.
  Box input_box(const Box& out_box, const Shape& in_shape) const {
    std::array<int64_t, 3> first{INT64_MAX, INT64_MAX, INT64_MAX};
    std::array<int64_t, 3> last{INT64_MIN, INT64_MIN, INT64_MIN};
    for (const kernels::WarpMap& map :
         maps.size() > 1 ? maps.subspan(out_box.start[0], out_box.shape[0]) : maps) {
      const Box read = map.footprint(spatial(out_box));
      for (int axis = 0; axis < 3; ++axis) {
        first[axis] = std::min(first[axis], read.start[axis]);
        last[axis] = std::max(last[axis], read.end(axis) - 1);
      }
    }
    Box box = out_box;
    for (int axis = axes.first; axis < axes.first + axes.count; ++axis) {
      const int index = axis - axes.first + 3 - axes.count;
      const int64_t edge = in_shape[axis] - 1;
      box.start[axis] = edge < 0 ? 0 : std::clamp<int64_t>(first[index], 0, edge);
      box.shape[axis] =
          edge < 0 ? 0 : std::clamp<int64_t>(last[index], 0, edge) - box.start[axis] + 1;
    }
    return box;
  }
};

}  // namespace

WarpedAxes::WarpedAxes(const TensorSpec& in)
    : layout(image_layout_of(in, {"HW", "HWC", "FHWC", "FDHWC"})) {
  const std::string_view warped = layout.contains('D') ? "DHW" : "HW";
  const size_t found = layout.names().find(warped);
  require(found != std::string_view::npos && found + warped.size() + 1 >= layout.names().size(),
          "cannot warp the layout ", layout,
          "; it must end in HW or DHW, or in those and one axis of channels");
  first = static_cast<int>(found);
  count = static_cast<int>(warped.size());
}

void WarpArguments::validate() const {
  if (interp_type.is_constant()) {
    is_linear_filter(interp_type.constant());
  }
}

TensorSpec WarpArguments::warped_spec(const TensorSpec& in, bool keeps_extents) const {
  const WarpedAxes axes(in);
  Shape extents = Shape::filled(axes.count, kUnknownExtent);
  if (!has_canvas_size(size) && keeps_extents) {
    extents = axes.extents_of(in.shape);
  } else if (has_canvas_size(size) && size.is_constant()) {
    extents = canvas_of_size(size, axes.count);
  }
  return {dtype.value_or(in.dtype), warped_shape(in.shape, axes, extents), axes.layout};
}

std::optional<Shape> WarpArguments::given_extents(Sample& sample, const WarpedAxes& axes) const {
  if (!has_canvas_size(size)) {
    return std::nullopt;
  }
  return canvas_of_size(size, axes.count, sample);
}

void WarpArguments::for_each_distinct_frame(Sample& sample, bool is_per_frame,
                                            FunctionRef<void(const Frame&)> visit) {
  const Layout& layout = sample.output_spec(0).layout;
  for_each_frame(sample, is_per_frame ? frame_count(layout, sample.input_shape(0)) : std::nullopt,
                 visit);
}

void WarpArguments::output_warped(Sample& sample, const WarpedAxes& axes, const Shape& extents,
                                  bool is_per_frame,
                                  FunctionRef<Affine(const Frame&)> to_input) const {
  const Shape& in_shape = sample.input_shape(0);
  const Shape out_shape = warped_shape(in_shape, axes, extents);
  if (out_shape.volume() == 0) {
    sample.output(0, out_shape);
    return;
  }
  const bool is_linear = is_linear_filter(interp_type(sample));
  const auto maps = sample.storage().allocate<kernels::WarpMap>(
      is_per_frame && is_sequence(axes.layout) ? in_shape[0] : 1);
  for_each_distinct_frame(sample, is_per_frame, [&](const Frame& frame) {
    maps[frame.index()] = kernels::WarpMap::make(matrix_of(to_input(frame)), extents, is_linear);
  });
  // An empty input has no edge to repeat, and gives zeros.
  const bool has_fill = fill_value.given() || in_shape.volume() == 0;
  double fill = fill_value(sample);
  if (is_linear) {
    for (const DType held_as : {sample.output_spec(0).dtype, sample.input_spec(0).dtype}) {
      fill = visit_dtype(held_as, [&]<class T>() { return convert<double>(convert<T>(fill)); });
    }
  }
  sample.output_by_region(0, out_shape, WarpedRegion{axes, maps, has_fill, fill});
}

}  // namespace stoker::operators
