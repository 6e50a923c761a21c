#include <stoker/core/warning.h>
#include <stoker/operators/define.h>
#include <stoker/operators/detection/box_checks.h>
#include <stoker/operators/detection/crop_window_arguments.h>
#include <stoker/operators/detection/kept_boxes.h>

#include <atomic>

namespace stoker::operators {

struct RandomBoxCrop : CropSearch, CropWindowArguments {
  std::optional<bool> allow_no_crop;
  Layout bbox_layout;
  std::optional<bool> ltrb;
  bool output_bbox_indices = false;

  static void describe(Schema<RandomBoxCrop>& schema) {
    using Self = RandomBoxCrop;
    schema
        .doc(
            "Picks a random window that overlaps the boxes well, and crops the boxes to it. Give "
            "its anchor and shape to `slice` or `decoders.image_slice` to crop the image.\n\n"
            "Each round picks one of `thresholds`, or no crop, and tries windows until one reaches "
            "that threshold. The search ends there if the window keeps a box, or if there is none.")
        .random()
        .input("boxes", "Float32, with a row for each box, relative to the image's size.")
        .optional_input("labels", "Any dtype, with a first axis as long as that of the boxes.")
        .output("anchor", "The window's x, y and perhaps z.")
        .output("shape", "Its width, height and perhaps depth.")
        .output("boxes", "Those that it keeps, cut to it and relative to it.")
        .output("labels", "Theirs, if there are labels.")
        .output("indices", "Their rows in the input, with `output_bbox_indices`.")
        .arg("thresholds", &Self::thresholds, "The least overlaps, from 0 to 1, to choose from.")
        .arg("threshold_type", &Self::threshold_type,
             "Measure the intersection over the union, or over the box.")
        .arg("all_boxes_above_threshold", &Self::all_boxes_above_threshold,
             "Every box must reach the threshold, rather than any one.")
        .arg("allow_no_crop", &Self::allow_no_crop,
             "A round may pick the whole image, as often as each threshold. By default true, "
             "unless there is a `crop_shape`.")
        .arg("num_attempts", &Self::num_attempts, "The windows to try in one round.")
        .arg("total_num_attempts", &Self::total_num_attempts,
             "After the round that reaches so many, take the window that overlapped most. The "
             "limit is 100,000, also for -1.")
        .arg("bbox_prune_threshold", &Self::bbox_prune_threshold,
             "Keep the boxes that have at least this share inside the window, rather than those "
             "whose centre is.")
        .arg("bbox_layout", &Self::bbox_layout,
             "The numbers of a box: the starts x, y and z, and the ends X, Y and Z or the sizes W, "
             "H and D. By default \"xyXY\" or \"xyzXYZ\".")
        .arg("ltrb", &Self::ltrb, R"(An older way to say "xyXY", or if false "xyWH".)")
        .arg("output_bbox_indices", &Self::output_bbox_indices,
             "Add an output with the rows of the boxes that are kept.");
    describe_windows(schema);
  }

  void validate() {
    validate_search();
    validate_windows();
    may_skip = allow_no_crop.value_or(!crop_shape.given());
    require(!may_skip || !crop_shape.given(),
            "'allow_no_crop' would give windows of another size than 'crop_shape'; leave it out");
    require(!ltrb || bbox_layout.empty(), "give 'bbox_layout' or 'ltrb', not both");
    if (!bbox_layout.empty()) {
      check_windows(BoxFormat(bbox_layout).dimensions());
    }
  }

  int output_count() const { return output_bbox_indices ? 5 : 4; }

  std::vector<TensorSpec> infer(const InputSpecs& inputs) const {
    const std::optional<BoxFormat> format = format_of(inputs[0].dtype, inputs[0].shape);
    const TensorSpec point{DType::Float32, {format ? format->dimensions() : kUnknownExtent}};
    std::vector specs = {point, point, kept_rows_spec(inputs[0])};
    if (inputs.size() > 1) {
      check_label_rows(inputs[1].shape, inputs[0].shape);
      specs.push_back(kept_rows_spec(inputs[1]));
    }
    if (output_bbox_indices) {
      specs.push_back({DType::Int32, {kUnknownExtent}});
    }
    return specs;
  }

  void run(Sample& sample) const {
    const ConstTensorView rows = sample.input(0);
    const BoxFormat format = *format_of(rows.dtype, rows.shape);
    const int dimensions = format.dimensions();
    // Annotations often pass the image's edge by a pixel or two.
    const std::span<const RelativeBox> boxes = format.read(rows, /*slack=*/0.01F, sample.storage());
    const std::optional<CropWindow> window = find_window(sample, boxes, dimensions);

    const CropWindow whole = window.value_or(CropWindow());
    std::copy_n(whole.anchor.begin(), dimensions,
                sample.output(0, {dimensions}).values<float>().begin());
    std::copy_n(whole.shape.begin(), dimensions,
                sample.output(1, {dimensions}).values<float>().begin());
    const auto kept = output_kept_boxes(sample, 2, rows, boxes, format, *this, window);
    if (sample.input_count() > 1) {
      check_label_rows(sample.input_shape(1), rows.shape);
      output_kept_rows(sample, 3, sample.input(1), kept);
    }
    if (output_bbox_indices) {
      const TensorView indices = sample.output(2 + sample.input_count(), {std::ssize(kept)});
      std::ranges::copy(kept, indices.values<int32_t>().begin());
    }
  }

 private:
  /// Nothing while the length of a row is unknown.
  std::optional<BoxFormat> format_of(DType dtype, const Shape& shape) const {
    check_box_rows(dtype, shape, bbox_layout.empty() ? kUnknownExtent : bbox_layout.size());
    if (!bbox_layout.empty()) {
      return BoxFormat(bbox_layout);
    }
    if (shape[1] == kUnknownExtent) {
      return std::nullopt;
    }
    require(shape[1] == 4 || shape[1] == 6,
            "a box must be 4 numbers, or 6 in a volume, but these are ", shape[1],
            "; give only the coordinates");
    check_windows(static_cast<int>(shape[1] / 2));
    const bool has_ends = ltrb.value_or(true);
    return shape[1] == 4 ? BoxFormat(has_ends ? "xyXY" : "xyWH")
                         : BoxFormat(has_ends ? "xyzXYZ" : "xyzWHD");
  }

  std::optional<CropWindow> find_window(Sample& sample, std::span<const RelativeBox> boxes,
                                        int dimensions) const {
    Rng rng = sample.rng();
    const auto search_among = [&](const auto& windows) {
      return search(boxes, rng, [&]() -> std::optional<CropWindow> { return windows.draw(rng); });
    };
    const Result result = crop_shape.given() ? search_among(fixed_windows(sample, dimensions))
                                             : search_among(scaled_windows(sample, dimensions));
    if (!result.is_valid && total_num_attempts < 0 && !has_warned_.test_and_set()) {
      warn({concat("random_bbox_crop found no valid window for a sample in ", kMaxAttempts,
                   " attempts, and took the best. To spend less time on such samples, set "
                   "'total_num_attempts', or relax 'thresholds', 'scaling' or 'aspect_ratio'")});
    }
    return result.window;
  }

  mutable std::atomic_flag has_warned_;
};

template OperatorSchema schema_of<RandomBoxCrop>(std::string_view);

}  // namespace stoker::operators
