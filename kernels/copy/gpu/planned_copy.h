#pragma once

#include <stoker/kernels/copy/copy_plan.h>
#include <stoker/kernels/copy/copy_task.h>
#include <stoker/kernels/gpu/context.h>

// The GPU's copy kernels, and the choice between them.

namespace stoker::kernels {

struct PlannedCopy;

/// One kernel instantiation. Copies with equal routes share a launch.
struct CopyRoute {
  void (*launch)(GpuContext&, std::span<PlannedCopy>) = nullptr;
  /// Unless elements are converted, both are the unsigned integer in which the bytes move.
  DType in = DType::UInt8;
  DType out = DType::UInt8;
  /// For `copy_pixels`.
  int channels = 1;

  friend bool operator==(const CopyRoute&, const CopyRoute&) = default;
};

/// A copy that is not empty, with the fastest kernel that can do it.
struct PlannedCopy {
  explicit PlannedCopy(const CopyTask& task);

  /// Over elements of the route's dtypes. A launch uses it up.
  CopyPlan plan;
  CopyRoute route;
};

/// Copies that are launched together, once for each route. It holds a scope on the host scratchpad.
class CopyList {
 public:
  CopyList(GpuContext& gpu, int64_t capacity);

  void add(const CopyTask& task);
  void launch();

 private:
  GpuContext& gpu_;
  Scratchpad::Scope scope_;
  std::span<PlannedCopy> room_;
  size_t size_ = 0;
};

/// The last axis is dense in the output. In the input it is dense too, or for `repeat_in_rows` its
/// stride is zero. `copy_rows` moves bytes.
void copy_rows(GpuContext& gpu, std::span<PlannedCopy> copies);
void repeat_in_rows(GpuContext& gpu, std::span<PlannedCopy> copies);
void convert_rows(GpuContext& gpu, std::span<PlannedCopy> copies);
/// Whether `convert_rows` has a kernel for these dtypes.
bool converts_in_rows(DType in, DType out);

/// The output is dense, and its elements have at most 4 bytes. If the route has several channels,
/// they are the last axis. The input spans less than 2 GiB.
void copy_pixels(GpuContext& gpu, std::span<PlannedCopy> copies);
inline constexpr int kMostPixelChannels = 4;

/// The last axis is an item that is dense on both sides, and may have the extent 1. Items are dense
/// in the output along the axis before it, and near each other in the input along the one before
/// that. The input spans less than 2 GiB.
void copy_transposed(GpuContext& gpu, std::span<PlannedCopy> copies);
inline constexpr int64_t kLargestTransposedItemBytes = 32;

/// Any strides and dtypes.
void copy_elements(GpuContext& gpu, std::span<PlannedCopy> copies);

}  // namespace stoker::kernels
