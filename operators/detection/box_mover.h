#pragma once

#include <stoker/kernels/boxes/move_boxes.h>
#include <stoker/operators/detection/box_checks.h>
#include <stoker/pipeline/schema.h>

namespace stoker::operators {

/// What `bb_flip` and `bbox_paste` share.
struct BoxMover {
  bool ltrb = false;

  template <class Op>
  static void describe_boxes(Schema<Op>& schema) {
    schema.gpu()
        .input("boxes", "Float32, with 4 numbers for each box, relative to the image's size.")
        .arg("ltrb", &BoxMover::ltrb,
             "A box is its left, top, right and bottom, rather than its left, top, width and "
             "height.");
  }

  TensorSpec infer(const TensorSpec& boxes) const {
    check_flat_boxes(boxes.dtype, boxes.shape);
    return {boxes.dtype, boxes.shape};
  }

  void move_boxes(Sample& sample, kernels::AxisMove x, kernels::AxisMove y) const {
    const ConstTensorView in = sample.input(0);
    check_flat_boxes(in.dtype, in.shape);
    sample.submit(kernels::MoveBoxesTask{reinterpret_cast<const float*>(in.data),
                                         reinterpret_cast<float*>(sample.output(0, in.shape).data),
                                         in.size() / 4, ltrb, x, y});
  }
};

}  // namespace stoker::operators
