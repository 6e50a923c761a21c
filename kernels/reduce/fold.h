#pragma once

#include <stoker/kernels/context.h>
#include <stoker/kernels/reduce/fold_loops.h>

namespace stoker::kernels {

/// Writes the total of each group of `in` to `totals`, in `loops.total_dtype`. `centers` has one
/// value for each group, or is null if the fold uses none. The order in which elements are taken
/// depends only on the shapes, the dtype and the instruction set.
void fold(CpuContext& cpu, const FoldLoops& loops, const ConstTensorView& in, const Shape& kept,
          const double* centers, std::byte* totals);

}  // namespace stoker::kernels
