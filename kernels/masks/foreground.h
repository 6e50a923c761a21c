#pragma once

#include <stoker/core/random.h>
#include <stoker/core/tensor_view.h>
#include <stoker/kernels/context.h>

#include <optional>

namespace stoker::kernels {

/// Picks uniformly among the elements from `least` to `most`, if there are any, and returns its
/// index in the flattened mask. The mask is not empty, and neither bound is NaN.
std::optional<int64_t> pick_in_range(CpuContext& cpu, const ConstTensorView& mask, double least,
                                     double most, Rng& rng);

}  // namespace stoker::kernels
