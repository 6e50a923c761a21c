#pragma once

#include <stoker/pipeline/argument.h>
#include <stoker/pipeline/strided_tensor.h>
#include <stoker/pipeline/tensor_list.h>

#include <source_location>

// Runs a stateless operator at once, on the calling thread and a pool that the process shares:
//
//   Tensor small = eager("resize", {image}, {{"size", {64, 64}}});
//   eager_into(out, "flip", {small});

namespace stoker {

/// The operator's one output for one sample. A view operator's result shares the input's memory.
Tensor eager(std::string_view name, const std::vector<StridedTensor>& inputs,
             Arguments arguments = {},
             std::source_location where = std::source_location::current());

/// The same, written to `out`. If `out` has another shape it is resized, with a `Warning` unless it
/// had no elements. It is an error, which leaves `out` untouched, if that would take resizing a
/// view, if the dtype or device differs, or if `out` overlaps an input other than by being the
/// input of an elementwise operator.
void eager_into(Tensor& out, std::string_view name, const std::vector<StridedTensor>& inputs,
                Arguments arguments = {},
                std::source_location where = std::source_location::current());

/// Every output of the operator, for a batch.
std::vector<TensorList> eager_batch(std::string_view name, const std::vector<TensorList>& inputs,
                                    Arguments arguments = {},
                                    std::source_location where = std::source_location::current());

}  // namespace stoker
