#pragma once

#include <stoker/pipeline/tensor_spec.h>

// What the operators on boxes ask of their inputs. An unknown extent passes, so each check serves
// both `infer` and `run`.

namespace stoker::operators {

/// Float32, with a row of `columns` numbers for each box, or of any length if that is unknown.
void check_box_rows(DType dtype, const Shape& shape, int64_t columns);

/// Float32, with four numbers for each box along the last axis, or all in one list. With no
/// rows, any shape will do.
void check_flat_boxes(DType dtype, const Shape& shape);

/// A first axis as long as that of the boxes.
void check_label_rows(const Shape& labels, const Shape& boxes);

}  // namespace stoker::operators
