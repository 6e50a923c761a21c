#include <stoker/operators/define.h>
#include <stoker/operators/image/padded_crop_arguments.h>

namespace stoker::operators {

struct Crop : PaddedCropArguments {
  std::optional<DType> dtype;

  static void describe(Schema<Crop>& schema) {
    schema.doc("Cuts a window out of each image, volume or sequence.")
        .gpu()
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
          copy_window(self, origin, box, fill_values, self.output_spec(0).layout.find('C'), out);
        });
  }

 private:
  void check_channels(const Shape& shape, const Layout& layout) const {
    const int64_t channels = layout.contains('C') ? shape[layout.find('C')] : 1;
    check_fill_count(channels, channels);
  }
};

template OperatorSchema schema_of<Crop>(std::string_view);

}  // namespace stoker::operators
