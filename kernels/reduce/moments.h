#pragma once

#include <stoker/kernels/context.h>
#include <stoker/kernels/reduce/reduce_plan.h>

// Statistics in float64 of input of any dtype. Each group takes in the elements of all `samples`,
// whose shapes may differ on the reduced axes. Results do not depend on the number of threads.

namespace stoker::kernels {

/// Float64 holds every multiple of a value of `dtype` up to this one.
int64_t most_exact_multiple(DType dtype);

/// The number of elements in each group. Throws `ArgumentError` unless `kept` fits every sample.
int64_t group_size(std::span<const ConstTensorView> samples, const Shape& kept);

/// Writes one mean for each element of `kept`. That of equal values is exactly their value, and
/// that of none is NaN.
void group_means(CpuContext& cpu, std::span<const ConstTensorView> samples, const Shape& kept,
                 std::span<double> means);

/// Writes the sum of (element - center)^2 for each element of `kept`.
void group_squared_deviations(CpuContext& cpu, std::span<const ConstTensorView> samples,
                              const Shape& kept, std::span<const double> centers,
                              std::span<double> sums);

/// `values`, which have the rank of `kept` and broadcast to it, with the shape of `kept`.
StridedView broadcast_view(const ConstTensorView& values, const Shape& kept);

/// Writes that view, as one value for each group.
void broadcast_to_groups(const ConstTensorView& values, const Shape& kept, std::span<double> out);

}  // namespace stoker::kernels
