#include <stoker/operators/define.h>
#include <stoker/operators/image/crop_arguments.h>
#include <stoker/operators/image/resize_filter_arguments.h>
#include <stoker/operators/image/resize_size_arguments.h>

namespace stoker::operators {
namespace {

int checked_mirror(int mirror) {
  require(mirror >= 0 && mirror <= 7, "'mirror' must be a sum of 1 (left and right), 2 (top and ",
          "bottom) and 4 (front and back), but is ", mirror);
  return mirror;
}

}  // namespace

struct ResizeCropMirror : ResizeSizeArguments, ResizeFilterArguments, CropArguments {
  PerSample<int> mirror = 0;

  static void describe(Schema<ResizeCropMirror>& schema) {
    schema
        .doc(
            "Resizes, crops and flips in one resampling. Where the window is larger than the "
            "resized image, edge pixels repeat.")
        .gpu()
        .input("images", kResizedImagesDoc);
    ResizeSizeArguments::describe(schema);
    ResizeFilterArguments::describe(schema);
    CropArguments::describe(schema);
    schema.arg("mirror", &ResizeCropMirror::mirror,
               "The sum of 1 to swap left and right, 2 for top and bottom, and 4 for the front and "
               "back of a volume.");
  }

  void validate() const {
    ResizeSizeArguments::validate();
    CropArguments::validate();
    checked_mirror(mirror.constant());
  }

  TensorSpec infer(const TensorSpec& in) const {
    const ResizedAxes axes(in);
    return resized_spec(in, crop_extents(resized_extents(axes.extents_of(in.shape)), axes.names()));
  }

  void run(Sample& sample) const {
    const ResizedAxes axes(sample.input_spec(0));
    const Shape extents = axes.extents_of(sample.input_shape(0));
    ResizeWindow window = resize_window(sample, extents);
    const Box kept = crop_window(sample, window.extents, axes.names());
    const int flips = checked_mirror(mirror(sample));
    for (int i = 0; i < axes.count; ++i) {
      const double origin = window.start[i];
      const double scale = (window.end[i] - window.start[i]) /
                           static_cast<double>(std::max<int64_t>(window.extents[i], 1));
      window.start[i] = static_cast<float>(static_cast<double>(kept.start[i]) * scale + origin);
      window.end[i] = static_cast<float>(static_cast<double>(kept.end(i)) * scale + origin);
      if (kept.shape[i] > window.extents[i]) {
        check_overhang("crop", window.start[i], extents[i]);
        check_overhang("crop", window.end[i], extents[i]);
      }
      if ((flips >> (axes.count - 1 - i) & 1) != 0) {
        std::swap(window.start[i], window.end[i]);
      }
    }
    window.extents = kept.shape;
    output_resized(sample, axes, window);
  }
};

template OperatorSchema schema_of<ResizeCropMirror>(std::string_view);

}  // namespace stoker::operators
