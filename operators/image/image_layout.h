#pragma once

#include <stoker/pipeline/tensor_spec.h>

namespace stoker::operators {

/// The input's layout, or if it has none, whichever of `defaults` has its rank. Throws unless the
/// result has the axes H and W and no name twice.
Layout image_layout_of(const TensorSpec& in, std::initializer_list<Layout> defaults);

}  // namespace stoker::operators
