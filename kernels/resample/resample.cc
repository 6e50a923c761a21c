#include <stoker/kernels/convert/convert.h>
#include <stoker/kernels/copy/strided_copy.h>
#include <stoker/kernels/resample/plane.h>
#include <stoker/kernels/resample/resample.h>

#include <algorithm>
#include <numeric>

namespace stoker::kernels {
namespace {

constexpr int64_t kFloatBytes = sizeof(float);

Taps tabulate(Scratchpad& scratchpad, const AxisFilter& filter, Run out) {
  const auto first = scratchpad.allocate<int64_t>(out.size);
  const auto weights = scratchpad.allocate<float>(out.size * filter.taps());
  filter.tabulate(out, first, weights);
  return {first, weights, filter.taps()};
}

Taps unchanged(Scratchpad& scratchpad, int64_t pixels) {
  const auto first = scratchpad.allocate<int64_t>(pixels);
  const auto weights = scratchpad.allocate<float>(pixels);
  std::iota(first.begin(), first.end(), 0);
  std::ranges::fill(weights, 1.0F);
  return {first, weights, 1};
}

/// `in`, or a copy of it if its elements are misaligned or have gaps from `width_axis` inwards.
StridedView with_packed_rows(Scratchpad& scratchpad, const StridedView& in, int width_axis) {
  const int64_t size = size_of(in.dtype);
  const Strides dense = dense_strides(in.shape, size);
  bool is_packed = reinterpret_cast<uintptr_t>(in.data) % size == 0;
  for (int axis = 0; axis < in.shape.rank(); ++axis) {
    is_packed &= in.shape[axis] == 1 || (axis < width_axis ? in.strides[axis] % size == 0
                                                           : in.strides[axis] == dense[axis]);
  }
  if (is_packed) {
    return in;
  }
  const TensorView packed = scratchpad.tensor(in.dtype, in.shape);
  copy(in, packed);
  return packed;
}

/// Calls `visit(in, out)` for each position along the axes before `end_axis`.
template <class Visit>
void for_each_frame(const StridedView& in, const TensorView& out, int end_axis,
                    const Visit& visit) {
  const int64_t frames = out.shape.slice(0, end_axis).volume();
  const int64_t frame_bytes = out.size_bytes() / frames;
  for (int64_t frame = 0; frame < frames; ++frame) {
    int64_t offset = 0;
    int64_t rest = frame;
    for (int axis = end_axis - 1; axis >= 0; --axis) {
      offset += rest % in.shape[axis] * in.strides[axis];
      rest /= in.shape[axis];
    }
    visit(in.data + offset, out.data + frame * frame_bytes);
  }
}

/// What every plane of one call has in common.
struct PlaneShape {
  Taps y, x;
  int64_t in_height, in_width, channels;
  bool width_first;

  int64_t in_length() const { return in_width * channels; }
  int64_t out_length() const { return x.pixels() * channels; }
  int64_t out_size() const { return y.pixels() * out_length(); }
};

/// Resamples planes in one pass, or in two where the width should go first.
class Planes {
 public:
  Planes(Scratchpad& scratchpad, const PlaneShape& shape, DType in, DType out)
      : shape_(shape),
        out_(out),
        first_pass_(scratchpad, in, shape.width_first ? DType::Float32 : out,
                    shape.width_first ? unchanged(scratchpad, shape.in_height) : shape.y, shape.x,
                    shape.channels) {
    if (shape.width_first) {
      narrowed_ = scratchpad.tensor(DType::Float32, {shape.in_height, shape.out_length()}).data;
    }
  }

  void operator()(Rows<const std::byte> in, std::byte* out) const {
    const int64_t length = shape_.out_length();
    const Rows<std::byte> out_rows = {out, length * size_of(out_)};
    if (!shape_.width_first) {
      first_pass_(in, out_rows);
      return;
    }
    first_pass_(in, {narrowed_, length * kFloatBytes});
    blend_rows(shape_.y, length, {narrowed_, length * kFloatBytes}, DType::Float32, out_rows, out_);
  }

 private:
  PlaneShape shape_;
  DType out_;
  PlaneResampler first_pass_;
  std::byte* narrowed_ = nullptr;
};

void resample_volumes(Scratchpad& scratchpad, const Resampling& resampling, const Taps& z,
                      const PlaneShape& shape, const StridedView& in, const TensorView& out) {
  const int depth_axis = resampling.first_axis();
  const int64_t plane_stride = in.strides[depth_axis];
  const int64_t row_stride = in.strides[depth_axis + 1];
  const int64_t out_plane_bytes = shape.out_size() * size_of(out.dtype);

  if (z.count == 1) {
    const Planes planes(scratchpad, shape, in.dtype, out.dtype);
    for_each_frame(in, out, depth_axis, [&](const std::byte* from, std::byte* to) {
      for (int64_t i = 0; i < z.pixels(); ++i) {
        planes({from + z.first[i] * plane_stride, row_stride}, to + i * out_plane_bytes);
      }
    });
  } else if (resampling.prefers_depth_first()) {
    const Planes planes(scratchpad, shape, DType::Float32, out.dtype);
    const Rows<std::byte> blended = {
        scratchpad.tensor(DType::Float32, {shape.in_height, shape.in_length()}).data,
        shape.in_length() * kFloatBytes};
    // Rows without gaps are blended as one.
    const bool is_dense = row_stride == shape.in_length() * size_of(in.dtype);
    const int64_t rows_at_once = is_dense ? shape.in_height : 1;
    for_each_frame(in, out, depth_axis, [&](const std::byte* from, std::byte* to) {
      for (int64_t i = 0; i < z.pixels(); ++i) {
        for (int64_t y = 0; y < shape.in_height; y += rows_at_once) {
          blend_rows(z.only(i), rows_at_once * shape.in_length(),
                     {from + y * row_stride, plane_stride}, in.dtype, {blended[y], 0},
                     DType::Float32);
        }
        planes({blended.data, blended.stride}, to + i * out_plane_bytes);
      }
    });
  } else {
    const Planes planes(scratchpad, shape, in.dtype, DType::Float32);
    const int64_t in_depth = in.shape[depth_axis];
    const Rows<std::byte> resized = {
        scratchpad.tensor(DType::Float32, {in_depth, shape.out_size()}).data,
        shape.out_size() * kFloatBytes};
    for_each_frame(in, out, depth_axis, [&](const std::byte* from, std::byte* to) {
      for (int64_t i = 0; i < in_depth; ++i) {
        planes({from + i * plane_stride, row_stride}, resized[i]);
      }
      blend_rows(z, shape.out_size(), {resized.data, resized.stride}, DType::Float32,
                 {to, out_plane_bytes}, out.dtype);
    });
  }
}

}  // namespace

void check_resample_dtypes(DType in, DType out) {
  require(in == DType::UInt8 || in == DType::Int16 || in == DType::UInt16 || in == DType::Float32 ||
              is_half(in),
          "cannot resample ", in, " data; convert it to uint8, int16, uint16 or float32 first");
  require(out == in || out == DType::Float32, "'dtype' is ", out, ", but must be the input's (", in,
          ") or float32");
}

void ResampleTask::check() const {
  check_resample_dtypes(in.dtype, out.dtype);
  const Shape in_shape = resampling->input_box(out_box).shape;
  require(out.shape == out_box.shape, "the output has shape ", out.shape, ", but its region has ",
          out_box.shape);
  require(out.size() == 0 || in.shape == in_shape, "the input has shape ", in.shape,
          ", but the region reads ", in_shape);
}

void run(CpuContext& cpu, const ResampleTask& task) {
  task.check();
  const Resampling& resampling = *task.resampling;
  const Box& out_box = task.out_box;
  const StridedView& in = task.in;
  const TensorView& out = task.out;
  if (out.size() == 0) {
    return;
  }

  Scratchpad& scratchpad = cpu.scratchpad();
  const Scratchpad::Scope scope(scratchpad);
  if (is_half(in.dtype)) {
    const TensorView widened = scratchpad.tensor(DType::Float32, in.shape);
    convert(in, widened);
    const TensorView result =
        is_half(out.dtype) ? scratchpad.tensor(DType::Float32, out.shape) : out;
    run(cpu, ResampleTask{&resampling, out_box, widened, result});
    if (is_half(out.dtype)) {
      convert(result, out);
    }
    return;
  }
  const auto taps_of = [&](int axis) {
    return tabulate(scratchpad, resampling.filter(axis - resampling.first_axis()),
                    {out_box.start[axis], out_box.shape[axis]});
  };
  const int width_axis = resampling.first_axis() + resampling.axis_count() - 1;
  const int height_axis = width_axis - 1;
  const StridedView packed = with_packed_rows(scratchpad, in, width_axis);
  const PlaneShape shape = {
      .y = taps_of(height_axis),
      .x = taps_of(width_axis),
      .in_height = in.shape[height_axis],
      .in_width = in.shape[width_axis],
      .channels = in.shape.slice(width_axis + 1, in.shape.rank()).volume(),
      .width_first = resampling.prefers_width_first(),
  };

  if (resampling.axis_count() == 3) {
    resample_volumes(scratchpad, resampling, taps_of(resampling.first_axis()), shape, packed, out);
    return;
  }
  const Planes planes(scratchpad, shape, in.dtype, out.dtype);
  for_each_frame(packed, out, height_axis, [&](const std::byte* from, std::byte* to) {
    planes({from, packed.strides[height_axis]}, to);
  });
}

}  // namespace stoker::kernels
