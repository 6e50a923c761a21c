#include <stoker/operators/detection/box_format.h>

namespace stoker::operators {

float RelativeBox::shared_volume(const RelativeBox& other) const {
  float shared = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const float length =
        std::min(end[axis], other.end[axis]) - std::max(start[axis], other.start[axis]);
    shared *= std::max(length, 0.0F);
  }
  return shared;
}

bool RelativeBox::has_centre_of(const RelativeBox& other) const {
  for (int axis = 0; axis < 3; ++axis) {
    const float centre = 0.5F * (other.start[axis] + other.end[axis]);
    if (centre < start[axis] || centre >= end[axis]) {
      return false;
    }
  }
  return true;
}

RelativeBox RelativeBox::seen_through(const RelativeBox& window) const {
  RelativeBox seen;
  for (int axis = 0; axis < 3; ++axis) {
    const auto place = [&](float at) {
      return std::clamp((at - window.start[axis]) / window.extent(axis), 0.0F, 1.0F);
    };
    seen.start[axis] = place(start[axis]);
    seen.end[axis] = place(end[axis]);
  }
  return seen;
}

BoxFormat::BoxFormat(const Layout& layout) : layout_(layout), has_ends_(layout.contains('X')) {
  bool is_valid = layout.size() == 4 || layout.size() == 6;
  for (int axis = 0; is_valid && axis < dimensions(); ++axis) {
    starts_[axis] = layout.find("xyz"[axis]);
    others_[axis] = layout.find(has_ends_ ? "XYZ"[axis] : "WHD"[axis]);
    is_valid = starts_[axis] >= 0 && others_[axis] >= 0;
  }
  require(is_valid, "'bbox_layout' is ", layout,
          R"(, but must be "xyXY", "xyWH", "xyzXYZ" or "xyzWHD", with the letters in any order)");
}

std::span<const RelativeBox> BoxFormat::read(const ConstTensorView& rows, float slack,
                                             Scratchpad& scratchpad) const {
  const std::span<RelativeBox> boxes = scratchpad.allocate<RelativeBox>(rows.shape[0]);
  const std::span<const float> values = rows.values<float>();
  for (size_t index = 0; index < boxes.size(); ++index) {
    const std::span<const float> row = values.subspan(index * layout_.size(), layout_.size());
    RelativeBox box;
    for (int axis = 0; axis < dimensions(); ++axis) {
      const float start = row[starts_[axis]];
      const float end = has_ends_ ? row[others_[axis]] : start + row[others_[axis]];
      if (!(start >= -slack && start <= end && end <= 1 + slack)) {
        throw DataError("box ", index, " is ", row, ", but must be ", layout_,
                        " within [0, 1], and end after it starts; divide by the image's size, or "
                        "correct the format. readers.coco gives \"xyXY\" with ratio=True and "
                        "ltrb=True");
      }
      box.start[axis] = start;
      box.end[axis] = end;
    }
    boxes[index] = box;
  }
  return boxes;
}

void BoxFormat::write(const RelativeBox& box, float* row) const {
  for (int axis = 0; axis < dimensions(); ++axis) {
    row[starts_[axis]] = box.start[axis];
    row[others_[axis]] = has_ends_ ? box.end[axis] : box.extent(axis);
  }
}

}  // namespace stoker::operators
