#pragma once

#include <stoker/core/shape.h>

#include <span>

namespace stoker::kernels {

/// The shape that `a` and `b` broadcast to, by NumPy's rule. An extent may be `kUnknownExtent`, and
/// is so in the result unless the other shape settles it. Throws `ArgumentError` on a mismatch.
Shape broadcast_shapes(const Shape& a, const Shape& b);

/// Throws `ArgumentError` unless broadcasting `operand` with `result` leaves `result` as it is.
void check_broadcasts_to(const Shape& operand, const Shape& result);

/// Rewrites `result`, and the `operands` that broadcast to it, with the fewest axes that describe
/// the same computation. Afterwards all have one rank, which is at least 1, and each extent of an
/// operand is either the result's or 1. Throws `ArgumentError` if an operand does not fit.
void merge_broadcast_axes(Shape& result, std::span<Shape> operands);

}  // namespace stoker::kernels
