#pragma once

#include <stoker/core/rounding.h>
#include <stoker/kernels/context.h>

#include <algorithm>

namespace stoker::kernels {

/// Calls `visit(worker, first, end)` for each run of `length` among `count` items. If there are
/// several, the free threads share them.
inline void for_each_part(CpuContext& cpu, int64_t count, int64_t length,
                          FunctionRef<void(CpuContext&, int64_t, int64_t)> visit) {
  if (count <= length) {
    visit(cpu, 0, count);
    return;
  }
  cpu.parallel_for(divide_up(count, length), [&](CpuContext& worker, int64_t part) {
    visit(worker, part * length, std::min(count, (part + 1) * length));
  });
}

}  // namespace stoker::kernels
