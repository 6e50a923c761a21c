#pragma once

#include <stoker/kernels/context.h>

#include <cstddef>
#include <span>

namespace stoker::kernels {

/// A dense matrix of bytes.
struct JoinInput {
  const std::byte* data = nullptr;
  int64_t row_bytes = 0;
};

/// Puts matrices of `rows` rows side by side, which is what concatenating and stacking come to on
/// any axis. `out` is dense, and overlaps no input. A large output is shared with the free threads.
void join(CpuContext& cpu, std::span<const JoinInput> inputs, int64_t rows, std::byte* out);

}  // namespace stoker::kernels
