#include <stoker/operators/define.h>
#include <stoker/operators/detection/box_checks.h>
#include <stoker/operators/detection/kept_boxes.h>
#include <stoker/operators/geometry/canvas.h>

#include <cmath>

namespace stoker::operators {

/// How large a box is after a rotation.
enum class RotatedBoxMode { Expand, Fixed, Halfway };

inline std::span<const EnumName> enum_names(RotatedBoxMode /*unused*/) {
  static constexpr EnumName kNames[] = {{RotatedBoxMode::Expand, "expand"},
                                        {RotatedBoxMode::Fixed, "fixed"},
                                        {RotatedBoxMode::Halfway, "halfway"}};
  return kNames;
}

struct BboxRotate {
  PerSample<float> angle;
  PerSample<std::vector<int32_t>> input_shape;
  Layout shape_layout = "HW";
  Layout bbox_layout = "xyXY";
  bool bbox_normalized = true;
  bool keep_size = false;
  CanvasSize size;
  RotatedBoxMode mode = RotatedBoxMode::Expand;
  float remove_threshold = 0.1F;

  static void describe(Schema<BboxRotate>& schema) {
    using Self = BboxRotate;
    schema.doc("Moves boxes as `rotate` moves their image, and clips them to its output.")
        .input("boxes", "float32, of shape (boxes, 4).")
        .optional_input("labels", "One row for each box. Without them there is one output.")
        .output("boxes", "Those that are kept, in the same format, relative to the rotated image.")
        .output("labels", "Their labels.")
        .required_arg("angle", &Self::angle, "As given to `rotate`.")
        .required_arg("input_shape", &Self::input_shape, "The image's shape before it is rotated.")
        .arg("shape_layout", &Self::shape_layout, "Names the first entries of `input_shape`.")
        .arg("bbox_layout", &Self::bbox_layout,
             R"("xyXY" for two corners, or "xyWH" for a corner and a size.)")
        .arg("bbox_normalized", &Self::bbox_normalized,
             "Whether boxes are in fractions of the image, not pixels.")
        .arg("keep_size", &Self::keep_size, "As given to `rotate`.")
        .arg("size", &Self::size, "As given to `rotate`.")
        .arg("mode", &Self::mode,
             "\"expand\" encloses the rotated box. \"fixed\" keeps its sides, swapped if it is "
             "turned nearer to 90 degrees than to 0. \"halfway\" takes the mean of the two.")
        .arg("remove_threshold", &Self::remove_threshold,
             "A box is dropped if clipping leaves less than this share of its area, or if it has "
             "no area.");
  }

  void validate() const {
    require(bbox_layout == "xyXY" || bbox_layout == "xyWH",
            R"('bbox_layout' must be "xyXY" or "xyWH", but is )", bbox_layout);
    require(shape_layout.contains('H') && shape_layout.contains('W'),
            "'shape_layout' must have the axes H and W, but is ", shape_layout);
    require(remove_threshold >= 0 && remove_threshold <= 1,
            "'remove_threshold' must be from 0 to 1, but is ", remove_threshold);
    if (input_shape.is_constant()) {
      image_extents(input_shape.constant());
    }
    if (has_canvas_size(size) && size.is_constant()) {
      canvas_of_size(size, 2);
    }
  }

  std::vector<TensorSpec> infer(const InputSpecs& inputs) const {
    check_box_rows(inputs[0].dtype, inputs[0].shape, 4);
    std::vector<TensorSpec> specs = {{DType::Float32, {kUnknownExtent, 4}}};
    if (inputs.size() == 2) {
      check_label_rows(inputs[1].shape, inputs[0].shape);
      specs.push_back(kept_rows_spec(inputs[1]));
    }
    return specs;
  }

  void run(Sample& sample) const {
    const ConstTensorView boxes = sample.input(0);
    check_box_rows(boxes.dtype, boxes.shape, 4);
    const int64_t count = boxes.shape[0];
    require(std::in_range<int32_t>(count), "there must be fewer than 2^31 boxes");
    const Motion motion = motion_of(sample);
    const auto moved = sample.cpu().scratchpad().allocate<float>(4 * count);
    const auto kept = sample.cpu().scratchpad().allocate<int32_t>(count);
    const float* in = boxes.values<float>().data();
    int64_t kept_count = 0;
    for (int64_t box = 0; box < count; ++box) {
      if (move_box(motion, in + 4 * box, &moved[4 * kept_count])) {
        kept[kept_count++] = static_cast<int32_t>(box);
      }
    }
    std::ranges::copy(moved.first(4 * kept_count),
                      sample.output(0, {kept_count, 4}).values<float>().begin());
    if (sample.input_count() == 2) {
      check_label_rows(sample.input_shape(1), boxes.shape);
      output_kept_rows(sample, 1, sample.input(1), kept.first(kept_count));
    }
  }

 private:
  /// Pairs are (x, y).
  struct Motion {
    Affine to_canvas;
    std::array<double, 2> image;
    std::array<double, 2> canvas;
    bool swaps_sides;
  };

  Shape image_extents(std::span<const int32_t> shape) const {
    const int height = shape_layout.find('H');
    const int width = shape_layout.find('W');
    require(std::ssize(shape) > std::max(height, width) && shape[height] >= 0 && shape[width] >= 0,
            "'input_shape' must be an image's shape in the layout ", shape_layout, ", but is ",
            shape);
    return {shape[height], shape[width]};
  }

  Motion motion_of(Sample& sample) const {
    const float degrees = angle(sample);
    const Shape image = image_extents(input_shape(sample));
    Shape canvas = image;
    if (has_canvas_size(size)) {
      canvas = canvas_of_size(size, 2, sample);
    } else if (!keep_size) {
      RotatedCanvas rotated(image);
      rotated.include(degrees);
      canvas = rotated.extents();
    }
    const auto sides = [](const Shape& extents) {
      return std::array{static_cast<double>(extents[1]), static_cast<double>(extents[0])};
    };
    return {Affine::rotation(-degrees).taking(center_of(image), center_of(canvas)), sides(image),
            sides(canvas), std::abs(std::remainder(degrees, 180.0F)) > 45};
  }

  /// Returns whether the box is kept.
  bool move_box(const Motion& motion, const float* in, float* out) const {
    const bool has_sides = bbox_layout[2] == 'W';
    double center[2];
    double half[2];
    for (int axis = 0; axis < 2; ++axis) {
      const double unit = bbox_normalized ? motion.image[axis] : 1;
      const double side = has_sides ? in[axis + 2] : double{in[axis + 2]} - in[axis];
      center[axis] = (in[axis] + side / 2) * unit;
      half[axis] = std::abs(side / 2) * unit;
    }
    const Affine& map = motion.to_canvas;
    double area = 1;
    double clipped_area = 1;
    for (int axis = 0; axis < 2; ++axis) {
      const double middle =
          map.at(axis, 0) * center[0] + map.at(axis, 1) * center[1] + map.offset(axis);
      const double expanded =
          std::abs(map.at(axis, 0)) * half[0] + std::abs(map.at(axis, 1)) * half[1];
      const double fixed = half[motion.swaps_sides ? 1 - axis : axis];
      double reach = mode == RotatedBoxMode::Fixed ? fixed : expanded;
      if (mode == RotatedBoxMode::Halfway) {
        reach = (expanded + fixed) / 2;
      }
      const double low = std::clamp(middle - reach, 0.0, motion.canvas[axis]);
      const double high = std::clamp(middle + reach, 0.0, motion.canvas[axis]);
      area *= (middle + reach) - (middle - reach);
      clipped_area *= high - low;
      const double unit = bbox_normalized ? std::max(motion.canvas[axis], 1.0) : 1;
      out[axis] = static_cast<float>(low / unit);
      out[axis + 2] = static_cast<float>((has_sides ? high - low : high) / unit);
    }
    return area > 0 && clipped_area >= remove_threshold * area;
  }
};

template OperatorSchema schema_of<BboxRotate>(std::string_view);

}  // namespace stoker::operators
