#include <stoker/operators/define.h>
#include <stoker/operators/image/random_crop_arguments.h>
#include <stoker/operators/image/resize_filter_arguments.h>

namespace stoker::operators {

struct RandomResizedCrop : RandomCropArguments, ResizeFilterArguments {
  std::vector<int64_t> size;

  static void describe(Schema<RandomResizedCrop>& schema) {
    schema
        .doc(
            "Resizes a window of random area and aspect ratio to a fixed size. The filter reaches "
            "past the window's edges, and all frames of a sequence share one window.")
        .gpu()
        .input("images",
               "uint8, int16, uint16, float16, bfloat16 or float32, in a layout with the axes HW, "
               "such as HWC, CHW or "
               "FHWC.")
        .required_arg("size", &RandomResizedCrop::size,
                      "The output's (height, width), or one value for both.");
    RandomCropArguments::describe(schema);
    ResizeFilterArguments::describe(schema);
  }

  void validate() const {
    RandomCropArguments::validate();
    require(size.size() == 1 || size.size() == 2,
            "'size' must be one value or (height, width), but is ", size);
    require(std::ranges::min(size) >= 1 && std::ranges::max(size) <= ResizeWindow::kMaxExtent,
            "'size' must be from 1 to ", ResizeWindow::kMaxExtent, ", but is ", size);
  }

  TensorSpec infer(const TensorSpec& in) const {
    const ResizedAxes axes(in);
    require(axes.count == 2, "takes flat images, but the layout ", axes.layout,
            " has a depth; use fn.resize with 'roi_start' and 'roi_end' for volumes");
    return resized_spec(in, {size.front(), size.back()});
  }

  void run(Sample& sample) const {
    const ResizedAxes axes(sample.input_spec(0));
    const Shape extents = axes.extents_of(sample.input_shape(0));
    const Box crop = random_window(sample.rng(), extents[0], extents[1]);
    ResizeWindow window = {{size.front(), size.back()}};
    for (int i = 0; i < axes.count; ++i) {
      window.start[i] = static_cast<float>(crop.start[i]);
      window.end[i] = static_cast<float>(crop.end(i));
    }
    output_resized(sample, axes, window);
  }
};

template OperatorSchema schema_of<RandomResizedCrop>(std::string_view);

}  // namespace stoker::operators
