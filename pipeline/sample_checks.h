#pragma once

#include <stoker/core/tensor_view.h>
#include <stoker/pipeline/tensor_spec.h>

// What every implementation of `Sample` and `SampleBatch` holds an operator to. Each throws
// `InternalError`.

namespace stoker {

/// `index`, if the call has such an input or output. `port` says which of the two it is.
inline int checked_port(std::string_view port, int index, size_t count) {
  if (static_cast<size_t>(index) >= count) [[unlikely]] {
    throw InternalError("asked for ", port, " ", index, ", but the call has ", count);
  }
  return index;
}

inline void check_region(const Box& box, const Shape& input) {
  if (!box.is_inside(input)) {
    throw InternalError("asked for ", box, " of an input of shape ", input);
  }
}

inline void check_inferred(const TensorSpec& inferred, const Shape& shape) {
  if (!inferred.admits(shape)) {
    throw InternalError("gave an output the shape ", shape, " after inferring ", inferred.shape);
  }
}

inline void check_reserved(const Shape& reserved, const Shape& shape) {
  if (reserved != shape) {
    throw InternalError("wrote the shape ", shape, " where ", reserved, " was reserved");
  }
}

/// The bytes of `input` that `Sample::forward_input` was asked for.
inline ConstTensorView forwarded_part(const ConstTensorView& input, DType dtype, const Shape& shape,
                                      int64_t offset) {
  if (offset < 0 || offset + shape.volume() * size_of(dtype) > input.size_bytes()) {
    throw InternalError("forwarded more bytes than the input has");
  }
  return {input.data + offset, dtype, shape};
}

}  // namespace stoker
