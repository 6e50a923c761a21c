#include <stoker/operators/detection/box_checks.h>

namespace stoker::operators {
namespace {

void check_box_dtype(DType dtype) {
  require(dtype == DType::Float32, "the boxes must be float32, but are ", dtype,
          "; cast them first");
}

}  // namespace

void check_box_rows(DType dtype, const Shape& shape, int64_t columns) {
  check_box_dtype(dtype);
  require(shape.rank() == 2, "the boxes must have 2 axes, with a row for each box, but have ",
          shape.rank(), "; reshape them first");
  require(columns == kUnknownExtent || shape[1] == kUnknownExtent || shape[1] == columns,
          "a box must be ", columns, " numbers, but these are ", shape[1],
          "; give only the coordinates");
}

void check_flat_boxes(DType dtype, const Shape& shape) {
  check_box_dtype(dtype);
  require(shape.rank() > 0, "the boxes must have at least one axis, but are a scalar");
  const int64_t last = shape[shape.rank() - 1];
  require(
      last == kUnknownExtent || last == 4 || shape[0] == 0 || (shape.rank() == 1 && last % 4 == 0),
      "a box must be 4 numbers, but the last axis has ", last,
      "; give only the coordinates of flat boxes");
}

void check_label_rows(const Shape& labels, const Shape& boxes) {
  require(labels.rank() > 0,
          "the labels must have an axis with one for each box, but are a scalar");
  require(labels[0] == boxes[0] || labels[0] == kUnknownExtent || boxes[0] == kUnknownExtent,
          "there are ", boxes[0], " boxes, but ", labels[0], " labels; give one for each");
}

}  // namespace stoker::operators
