#include <stoker/operators/colour/colour_map.h>

#include <stoker/kernels/copy/copy_task.h>
#include <stoker/operators/image/image_layout.h>

#include <cmath>

namespace stoker::operators {
namespace {

using kernels::ColourMatrix;

void check_matrix(const ColourMatrix& matrix) {
  const auto is_finite = [](const std::array<float, 3>& row) {
    return std::ranges::all_of(row, [](float value) { return std::isfinite(value); });
  };
  require(std::ranges::all_of(matrix.weights, is_finite) && is_finite(matrix.offsets),
          "the product of the arguments is too large for float32; give smaller ones");
}

struct ColourMap {
  /// One for each frame of a sequence, and otherwise one.
  std::span<const ColourMatrix> matrices;
  std::optional<int64_t> out_channels;

  void operator()(Sample& sample, const Box& box, const TensorView& out) const {
    if (!out_channels) {
      StridedView elements = sample.input_region(0, box);
      elements.shape.push_back(1);
      elements.strides.push_back(size_of(elements.dtype));
      submit(sample, box, elements, {out.data, out.dtype, elements.shape});
      return;
    }
    const int axis = box.shape.rank() - 1;
    Box pixels = box;
    pixels.start[axis] = 0;
    pixels.shape[axis] = sample.input_shape(0)[axis];
    const StridedView in = sample.input_region(0, pixels);
    if (box.shape[axis] == *out_channels) {
      submit(sample, box, in, out);
      return;
    }
    // Only the CPU asks for regions, so host memory serves.
    pixels.shape[axis] = *out_channels;
    const TensorView all_channels = sample.storage().tensor(out.dtype, pixels.shape);
    submit(sample, box, in, all_channels);
    Box wanted = Box::whole(box.shape);
    wanted.start[axis] = box.start[axis];
    sample.submit(kernels::CopyTask{StridedView(all_channels).crop(wanted), out});
  }

 private:
  void submit(Sample& sample, const Box& box, StridedView in, TensorView out) const {
    if (matrices.size() == 1) {
      sample.submit(kernels::ColourMatrixTask{in, out, matrices[0]});
      return;
    }
    in.shape[0] = 1;
    for_each_frame(sample, box.shape[0], [&](const Frame& frame) {
      kernels::ColourMatrixTask task{in, frame.of(out), matrices[box.start[0] + frame.index()]};
      task.in.data += frame.index() * in.strides[0];
      task.out.shape.insert(0, 1);
      frame.submit(task);
    });
  }
};

}  // namespace

void check_colour_dtype(DType dtype, std::string_view what) {
  require(kernels::is_colour_dtype(dtype), what, " must be a number of at most 32 bits, but is ",
          dtype, "; use uint8 or float32");
}

Layout interleaved_layout(const TensorSpec& in, int64_t channels) {
  const Layout layout = image_layout_of(in, {"HWC", "FHWC", "FDHWC"});
  require(layout[layout.size() - 1] == 'C',
          "the channels must come last, as in \"HWC\", but the input's layout is ", layout,
          "; move them there with fn.transpose, or add them with fn.expand_dims");
  check_interleaved_channels(in.shape, channels);
  return layout;
}

void check_interleaved_channels(const Shape& shape, int64_t channels) {
  const int64_t found = shape[shape.rank() - 1];
  require(found == channels || found == kUnknownExtent, "expected ", channels,
          channels == 1 ? " channel" : " channels", " on the last axis, but the input has ", found,
          "; decode or convert it to the colour space that is expected");
}

double finite_argument(std::string_view name, double value) {
  require(std::isfinite(value), "'", name, "' must be finite, but is ", value);
  return value;
}

void map_colours(Sample& sample, std::optional<int64_t> out_channels,
                 FunctionRef<ColourMatrix(const Frame&)> matrix_of) {
  Shape shape = sample.input_shape(0);
  if (out_channels) {
    shape[shape.rank() - 1] = *out_channels;
  }
  if (shape.volume() == 0) {
    sample.output(0, shape);
    return;
  }
  const std::optional<int64_t> frames = frame_count(sample.output_spec(0).layout, shape);
  const auto matrices = sample.storage().allocate<ColourMatrix>(frames.value_or(1));
  for_each_frame(sample, frames, [&](const Frame& frame) {
    check_matrix(matrices[frame.index()] = matrix_of(frame));
  });
  sample.output_by_region(0, shape, ColourMap{matrices, out_channels});
}

}  // namespace stoker::operators
