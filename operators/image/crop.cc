#include <stoker/kernels/convert/convert.h>
#include <stoker/kernels/copy/fill.h>
#include <stoker/operators/define.h>
#include <stoker/operators/image/padded_crop_arguments.h>

namespace stoker::operators {

struct Crop : PaddedCropArguments {
  std::optional<DType> dtype;

  static void describe(Schema<Crop>& schema) {
    schema.doc("Cuts a window out of each image, volume or sequence.")
        .input("images", "Any layout with the axes H and W. Without one, channels come last.");
    PaddedCropArguments::describe(schema);
    schema
        .arg("dtype", &Crop::dtype,
             "The output's dtype. By default, the input's. Values are rounded and saturated.")
        .alias("output_dtype", "dtype");
  }

  TensorSpec infer(const TensorSpec& in) const {
    const TensorSpec out = infer_window(in, dtype.value_or(in.dtype));
    check_channels(out.shape, out.layout);
    return out;
  }

  void run(Sample& sample) const {
    const Layout& layout = sample.output_spec(0).layout;
    const Box whole = window(sample, layout);
    check_channels(whole.shape, layout);
    sample.output_by_region(
        0, whole.shape, [this, origin = whole.start](Sample& self, const Box& box, TensorView out) {
          write(self, origin, box, out);
        });
  }

 private:
  void check_channels(const Shape& shape, const Layout& layout) const {
    const int64_t channels = layout.contains('C') ? shape[layout.find('C')] : 1;
    check_fill_count(channels, channels);
  }

  void write(Sample& sample, const Coordinates& origin, Box part, const TensorView& out) const {
    std::ranges::transform(part.start, origin, part.start.begin(), std::plus());
    const Overlap overlap(part, sample.input_shape(0));
    if (overlap.in_image.shape.volume() > 0) {
      kernels::convert(sample.input_region(0, overlap.in_image),
                       MutableStridedView(out).crop(overlap.in_window));
    }
    if (overlap.in_window.shape != out.shape) {
      const int axis = sample.output_spec(0).layout.find('C');
      const TensorView values =
          sample.cpu().scratchpad().tensor(out.dtype, {axis < 0 ? 1 : out.shape[axis]});
      for (int64_t index = 0; index < values.size(); ++index) {
        values.set(index, fill_value(axis < 0 ? 0 : part.start[axis] + index));
      }
      kernels::fill_outside(out, overlap.in_window, values, axis);
    }
  }
};

template OperatorSchema schema_of<Crop>(std::string_view);

}  // namespace stoker::operators
