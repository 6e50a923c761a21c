#pragma once

#include <stoker/core/function_ref.h>
#include <stoker/kernels/copy/copy_task.h>

#include <cstddef>
#include <span>

namespace stoker::kernels {

/// A dense matrix of bytes.
struct JoinInput {
  const std::byte* data = nullptr;
  int64_t row_bytes = 0;
};

/// Puts matrices of `rows` rows side by side, which is what concatenating and stacking come to on
/// any axis.
struct JoinTask {
  /// On the host.
  std::span<const JoinInput> inputs;
  int64_t rows = 0;
  /// Dense, and overlaps no input.
  std::byte* out = nullptr;

  /// Of the output.
  int64_t row_bytes() const;
  /// Visits the copy of each input into its columns.
  void for_each_copy(FunctionRef<void(const CopyTask&)> visit) const;
};

/// A large output is shared with the free threads.
void run(CpuContext& cpu, const JoinTask& task);
void run(GpuContext& gpu, std::span<const JoinTask> tasks);

}  // namespace stoker::kernels
