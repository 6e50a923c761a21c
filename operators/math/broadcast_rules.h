#pragma once

#include <stoker/pipeline/per_sample.h>

namespace stoker::operators {

/// The spec of an elementwise result of `dtype`. Shapes broadcast as in NumPy. Each layout must be
/// the end of the longest, which the result keeps if it names all of the result's axes.
TensorSpec broadcast_specs(const InputSpecs& inputs, DType dtype);

}  // namespace stoker::operators
