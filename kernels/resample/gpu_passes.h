#pragma once

#include <stoker/core/dtype.h>
#include <stoker/kernels/gpu/context.h>
#include <stoker/kernels/resample/axis_filter.h>
#include <stoker/kernels/resample/plane_tiling.h>

#include <array>
#include <functional>

// The steps of resampling on a GPU. Each `stage_` function takes one step of many samples.

namespace stoker::kernels {

/// Queues a kernel whose descriptors are staged. Staging all steps first makes one upload of them.
using StagedLaunch = std::function<void()>;

/// On the device: output pixel i is the sum of `count` input pixels from `first[i]` on, times the
/// weights from `i * count` on.
struct DeviceTaps {
  int32_t* first = nullptr;
  float* weights = nullptr;
  int32_t count = 1;
};

/// What `AxisFilter::tabulate` does, for the device to do.
struct Tabulation {
  AxisFilter filter;
  int32_t out_start;
  int32_t out_size;
  int32_t in_start;
  DeviceTaps taps;
};

StagedLaunch stage_tabulations(GpuContext& gpu, std::span<const Tabulation> tabulations);

/// Any tensor that is resampled, seen as a sequence of volumes. Its rows have no gaps.
struct Volumes {
  static constexpr int kFrames = 0;
  static constexpr int kDepth = 1;
  static constexpr int kHeight = 2;
  static constexpr int kWidth = 3;
  static constexpr int kChannels = 4;
  static constexpr int kRank = 5;

  const std::byte* data = nullptr;
  DType dtype = DType::UInt8;
  std::array<int32_t, kRank> extents{};
  /// In elements, and not negative.
  std::array<int32_t, kRank> strides{};
};

/// Resamples one axis into a dense tensor. It takes any ratio and any number of channels.
struct AxisPass {
  Volumes in;
  std::byte* out;
  DType out_dtype;
  int32_t axis;
  int32_t out_extent;
  DeviceTaps taps;
};

StagedLaunch stage_axis_passes(GpuContext& gpu, std::span<const AxisPass> passes);

/// Resamples the height and the width at once, into a dense tensor.
struct PlanePass {
  Volumes in;
  std::byte* out;
  DType out_dtype;
  int32_t out_height;
  int32_t out_width;
  DeviceTaps y;
  DeviceTaps x;
  PlaneTiling tiling;
};

StagedLaunch stage_plane_passes(GpuContext& gpu, std::span<const PlanePass> passes);

}  // namespace stoker::kernels
