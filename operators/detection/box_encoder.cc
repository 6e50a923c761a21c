#include <stoker/kernels/boxes/encode_boxes.h>
#include <stoker/operators/define.h>
#include <stoker/operators/detection/box_checks.h>

namespace stoker::operators {

struct BoxEncoder {
  static constexpr int64_t kMaxCount = int64_t{1} << 24;

  Tensor anchors;
  float criteria = 0.5F;
  bool offset = false;
  float scale = 1;
  std::vector<float> means = {0, 0, 0, 0};
  std::vector<float> stds = {1, 1, 1, 1};

  static void describe(Schema<BoxEncoder>& schema) {
    using Self = BoxEncoder;
    schema
        .doc(
            "Matches boxes to a detector's anchors, as in SSD.\n\n"
            "Each anchor takes the box that it overlaps most, if by more than `criteria`. Each box "
            "then takes its best anchor, however little they overlap. The last wins a tie.")
        .gpu()
        .input("boxes", "Float32: the left, top, right and bottom of each, in rows or in one list.")
        .input("labels", "Int32, one for each box.")
        .output("boxes",
                "For each anchor, the centre's x and y, the width and the height of its box, or "
                "else its own.")
        .output("labels", "For each anchor, its box's label, or else 0.")
        .required_arg("anchors", &Self::anchors,
                      "The left, top, right and bottom of each, in one list or in rows.")
        .arg("criteria", &Self::criteria,
             "The intersection over union that a match must exceed, from 0 to 1.")
        .arg("offset", &Self::offset,
             "Give the centre's distance from the anchor's, in anchor sizes, and the logarithm of "
             "the size over the anchor's. An anchor with no box then has zeros.")
        .arg("scale", &Self::scale, "Multiplies boxes and anchors before the offsets are taken.")
        .arg("means", &Self::means, "Subtracted from the four offsets.")
        .arg("stds", &Self::stds, "Then divide the four offsets.");
  }

  void validate() {
    require(criteria >= 0 && criteria <= 1, "'criteria' must be from 0 to 1, but is ", criteria);
    require(std::isfinite(scale) && scale != 0, "'scale' must be finite and not 0, but is ", scale);
    require(std::ranges::count(stds, 0) == 0, "'stds' must have no zero, but is ", stds);
    table_.emplace(read_anchors(),
                   kernels::BoxEncoding{.least_match = std::max(std::nextafter(criteria, 2.0F),
                                                                kernels::kLeastOverlap),
                                        .as_offsets = offset,
                                        .scale = scale,
                                        .means = four_numbers("means", means),
                                        .deviations = four_numbers("stds", stds)});
  }

  std::vector<TensorSpec> infer(const InputSpecs& inputs) const {
    check_shapes(inputs[0].dtype, inputs[0].shape, inputs[1].shape);
    require(inputs[1].dtype == DType::Int32, "the labels must be int32, but are ", inputs[1].dtype,
            "; cast them first");
    return {{DType::Float32, {anchor_count(), 4}}, {DType::Int32, {anchor_count()}}};
  }

  void run(Sample& sample) const {
    const ConstTensorView boxes = sample.input(0);
    const ConstTensorView labels = sample.input(1);
    check_shapes(boxes.dtype, boxes.shape, labels.shape);
    const int64_t count = labels.size();
    require(count <= kMaxCount, "there are ", count, " boxes, and the limit is ", kMaxCount);
    sample.submit(kernels::EncodeBoxesTask{
        &*table_, reinterpret_cast<const kernels::CornerBox*>(boxes.data),
        reinterpret_cast<const int32_t*>(labels.data), static_cast<int32_t>(count),
        reinterpret_cast<kernels::CentredBox*>(sample.output(0, {anchor_count(), 4}).data),
        reinterpret_cast<int32_t*>(sample.output(1, {anchor_count()}).data)});
  }

 private:
  int64_t anchor_count() const { return std::ssize(table_->anchors); }

  static void check_shapes(DType dtype, const Shape& boxes, const Shape& labels) {
    check_flat_boxes(dtype, boxes);
    if (boxes.is_known() && labels.is_known()) {
      require(boxes.volume() == 4 * labels.volume(), "there are ", boxes.volume() / 4,
              " boxes, but ", labels.volume(), " labels; give one label for each");
    }
  }

  static kernels::CentredBox four_numbers(std::string_view name, const std::vector<float>& values) {
    require(values.size() == 4 &&
                std::ranges::all_of(values, [](float value) { return std::isfinite(value); }),
            "'", name, "' must be 4 finite numbers, but is ", values);
    return {values[0], values[1], values[2], values[3]};
  }

  std::vector<kernels::CornerBox> read_anchors() const {
    const ConstTensorView values = anchors.view();
    const int64_t count = values.size() / 4;
    const int rank = values.shape.rank();
    require(count > 0 && values.size() % 4 == 0 && (rank == 1 || values.shape[rank - 1] == 4),
            "'anchors' must have 4 numbers for each of at least one anchor, but has the shape ",
            values.shape);
    require(count <= kMaxCount, "there are ", count, " anchors, and the limit is ", kMaxCount);
    std::vector<kernels::CornerBox> boxes(count);
    for (int64_t index = 0; index < count; ++index) {
      const auto at = [&](int column) { return values.get<float>(4 * index + column); };
      const kernels::CornerBox box = {at(0), at(1), at(2), at(3)};
      require(box.left <= box.right && box.top <= box.bottom && std::isfinite(box.area()),
              "anchor ", index, " is ", std::array{box.left, box.top, box.right, box.bottom},
              ", but must be a finite left, top, right and bottom; convert centres and sizes");
      boxes[index] = box;
    }
    return boxes;
  }

  std::optional<kernels::AnchorTable> table_;
};

template OperatorSchema schema_of<BoxEncoder>(std::string_view);

}  // namespace stoker::operators
