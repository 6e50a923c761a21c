#pragma once

#include <stoker/pipeline/tensor_spec.h>

#include <string_view>

namespace stoker::operators {

/// Throws unless the first axis of `shape` is F or has no name, and has a frame at each of
/// `indices`, which are the argument `name`. An unknown extent passes.
void check_frame_indices(std::string_view name, std::span<const int64_t> indices,
                         const Shape& shape, const Layout& layout);

}  // namespace stoker::operators
