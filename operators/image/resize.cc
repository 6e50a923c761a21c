#include <stoker/operators/define.h>
#include <stoker/operators/image/resize_filter_arguments.h>
#include <stoker/operators/image/resize_size_arguments.h>

namespace stoker::operators {

struct Resize : ResizeSizeArguments, ResizeFilterArguments {
  bool save_attrs = false;

  static void describe(Schema<Resize>& schema) {
    schema
        .doc(
            "Resizes images or volumes. Pixel centres are at half-integers, edge pixels repeat, "
            "and sizes are rounded half up.")
        .gpu()
        .input("images", kResizedImagesDoc);
    ResizeSizeArguments::describe(schema);
    ResizeFilterArguments::describe(schema);
    schema
        .arg("save_attrs", &Resize::save_attrs,
             "Also return the input's extents on the resized axes, as int32.")
        .hints({"image_type"});
  }

  void validate() const { ResizeSizeArguments::validate(); }
  int output_count() const { return save_attrs ? 2 : 1; }

  std::vector<TensorSpec> infer(const TensorSpec& in) const {
    const ResizedAxes axes(in);
    std::vector specs = {resized_spec(in, resized_extents(axes.extents_of(in.shape)))};
    if (save_attrs) {
      specs.push_back({DType::Int32, {axes.count}});
    }
    return specs;
  }

  void run(Sample& sample) const {
    const ResizedAxes axes(sample.input_spec(0));
    const Shape extents = axes.extents_of(sample.input_shape(0));
    output_resized(sample, axes, resize_window(sample, extents));
    if (save_attrs) {
      const TensorView saved = sample.storage().tensor(DType::Int32, {axes.count});
      std::ranges::transform(extents, saved.values<int32_t>().begin(), convert<int32_t, int64_t>);
      sample.output_constant(1, saved);
    }
  }
};

template OperatorSchema schema_of<Resize>(std::string_view);

}  // namespace stoker::operators
