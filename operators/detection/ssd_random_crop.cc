#include <stoker/kernels/copy/copy_task.h>
#include <stoker/operators/define.h>
#include <stoker/operators/detection/box_checks.h>
#include <stoker/operators/detection/kept_boxes.h>

namespace stoker::operators {

struct SsdRandomCrop : CropSearch {
  static void describe(Schema<SsdRandomCrop>& schema) {
    schema
        .doc(
            "Crops an image with its boxes, with the settings of the SSD paper. `random_bbox_crop` "
            "is the general form. An image with no boxes is not cropped.")
        .random()
        .input("images", "In the layout \"HWC\".")
        .input("boxes", "Float32, with a row of relative left, top, right and bottom for each.")
        .input("labels", "Any dtype, with a first axis as long as that of the boxes.")
        .output("images", "The window's pixels.")
        .output("boxes", "Those whose centre is in the window, cut to it and relative to it.")
        .output("labels", "Theirs.")
        .arg("num_attempts", &SsdRandomCrop::num_attempts, "The windows to try for one threshold.");
  }

  void validate() {
    thresholds = {0, 0.1F, 0.3F, 0.5F, 0.7F, 0.9F};
    retries_without_boxes = true;
    validate_search();
  }

  std::vector<TensorSpec> infer(const InputSpecs& inputs) const {
    TensorSpec image = inputs[0];
    require(image.rank() == 3 && (image.layout.empty() || image.layout == "HWC"),
            "the images must have the layout \"HWC\", but have ", image.rank(),
            " axes and the layout ", image.layout);
    check_box_rows(inputs[1].dtype, inputs[1].shape, 4);
    check_label_rows(inputs[2].shape, inputs[1].shape);
    image.shape[0] = image.shape[1] = kUnknownExtent;
    return {image, kept_rows_spec(inputs[1]), kept_rows_spec(inputs[2])};
  }

  void run(Sample& sample) const {
    const ConstTensorView rows = sample.input(1);
    check_box_rows(rows.dtype, rows.shape, 4);
    check_label_rows(sample.input_shape(2), rows.shape);
    const BoxFormat format("xyXY");
    // DALI takes any box here, so only those that must be in pixels are refused.
    const std::span<const RelativeBox> boxes = format.read(rows, /*slack=*/1, sample.storage());
    const ScaledWindows windows{.scaling = {0.3F, 1}, .aspect_ratios = {{{0.5F, 2}}}};
    Rng rng = sample.rng();
    const std::optional<CropWindow> window =
        boxes.empty() ? std::nullopt : search(boxes, rng, [&] { return windows.draw(rng); }).window;

    const auto kept = output_kept_boxes(sample, 1, rows, boxes, format, *this, window);
    output_kept_rows(sample, 2, sample.input(2), kept);
    const Box pixels = pixels_of(window.value_or(CropWindow()).box, sample.input_shape(0));
    const StridedView in = sample.input_region(0, pixels);
    sample.submit(kernels::CopyTask{in, sample.output(0, pixels.shape)});
  }

 private:
  /// At least one pixel, if the image has any.
  static Box pixels_of(const RelativeBox& window, const Shape& image) {
    Box pixels = Box::whole(image);
    for (int axis = 0; axis < 2; ++axis) {
      const int64_t extent = image[axis];
      const auto edge = [&](const Point& point) {
        return std::min<int64_t>(std::llround(double{point[1 - axis]} * extent), extent);
      };
      const int64_t end = std::max(edge(window.end), std::min<int64_t>(extent, 1));
      pixels.start[axis] = std::max<int64_t>(std::min(edge(window.start), end - 1), 0);
      pixels.shape[axis] = end - pixels.start[axis];
    }
    return pixels;
  }
};

template OperatorSchema schema_of<SsdRandomCrop>(std::string_view);

}  // namespace stoker::operators
