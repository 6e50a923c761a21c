#pragma once

#include <stoker/core/error.h>
#include <stoker/core/shape.h>

namespace stoker::operators {

/// Throws if a canvas is so large that a wrong argument is the likely cause.
inline void check_canvas_size(const Shape& shape) {
  double elements = 1;
  for (const int64_t extent : shape) {
    elements *= static_cast<double>(std::max<int64_t>(extent, 1));
  }
  require(elements < 0x1p31, "the canvas would have the shape ", shape,
          ", but must have fewer than 2^31 elements");
}

}  // namespace stoker::operators
