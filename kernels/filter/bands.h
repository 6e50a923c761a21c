#pragma once

#include <stoker/core/rounding.h>
#include <stoker/kernels/context.h>
#include <stoker/kernels/filter/planes.h>

namespace stoker::kernels {

/// Floats in a cache line. Rows of temporaries start at multiples of it.
inline constexpr int64_t kLineFloats = 16;

/// Adjacent rows of one slice of one volume.
struct RowBand {
  int64_t volume;
  int64_t z;
  int64_t y;
  int64_t rows;
};

/// Cuts `out`, which is not empty, into bands of at most `rows`, and shares a large one with the
/// free threads. For each share, `make(scratchpad)` returns the function to call with its bands.
template <class Make>
void for_each_band(CpuContext& cpu, const Planes& out, int64_t rows, const Make& make) {
  constexpr int64_t kPartElements = int64_t{1} << 20;
  const int64_t depth = out.extents[0];
  const int64_t per_slice = divide_up(out.extents[1], rows);
  const int64_t bands = out.count * depth * per_slice;
  const int64_t per_part = divide_up(kPartElements, rows * out.row_size());
  const auto run_part = [&](CpuContext& worker, int64_t part) {
    const Scratchpad::Scope scope(worker.scratchpad());
    auto visit = make(worker.scratchpad());
    // Depth changes fastest, so that the slices which neighbours share stay in cache.
    for (int64_t band = part * per_part; band < std::min(bands, (part + 1) * per_part); ++band) {
      const int64_t y = band / depth % per_slice * rows;
      visit(RowBand{band / depth / per_slice, band % depth, y, std::min(rows, out.extents[1] - y)});
    }
  };
  if (bands <= per_part) {
    run_part(cpu, 0);
  } else {
    cpu.parallel_for(divide_up(bands, per_part), run_part);
  }
}

}  // namespace stoker::kernels
