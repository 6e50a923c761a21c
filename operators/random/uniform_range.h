#pragma once

#include <stoker/core/random.h>
#include <stoker/core/tensor_view.h>

#include <span>

namespace stoker::operators {

/// Throws `ArgumentError` unless `range` is a low and a high end between which `dtype` can draw.
void check_uniform_range(std::span<const double> range, DType dtype);

/// Fills `out` from a range that `check_uniform_range` accepts. An integer type takes each of its
/// values in [low, high] equally often. A floating-point type stays in [low, high) even after
/// rounding, or takes the value nearest `low` if it has none there.
void fill_uniformly(const TensorView& out, double low, double high, Rng& rng);

}  // namespace stoker::operators
