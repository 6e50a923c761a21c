#pragma once

#include <stoker/pipeline/per_sample.h>

// For arguments and inputs that give an output's extents.

namespace stoker::operators {

/// Throws unless a sample can have as many axes as the argument `name` has entries.
void check_entry_count(std::string_view name, int64_t count);

/// The value of an argument called `shape`. Throws unless a sample can have it.
Shape to_shape(std::span<const int64_t> extents);

/// One unknown extent for each entry of `list`, or nothing while their number is unknown.
std::optional<Shape> unknown_extents(std::string_view name, const TensorSpec& list);

/// What is known of an argument called `shape`. Empty while even its length is not.
std::optional<Shape> infer_shape_argument(const InputSpecs& inputs,
                                          const PerSample<std::vector<int64_t>>& shape);

}  // namespace stoker::operators
