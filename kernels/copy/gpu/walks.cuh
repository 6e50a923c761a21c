#pragma once

#include <stoker/core/rounding.h>
#include <stoker/kernels/copy/gpu/planned_copy.h>

#include <stoker/kernels/gpu/launch.cuh>

// How the copy kernels are told of their tasks, and turn an index into addresses.

namespace stoker::kernels {

inline constexpr int kCopyThreads = 256;

/// A `CopyAxis` on the device.
struct alignas(16) WalkAxis {
  int64_t in_stride = 0;
  int64_t out_stride = 0;
  FastDivisor extent;
};

/// Byte offsets from the start of a task's input and output.
template <class Offset>
struct BasicWalkOffsets {
  Offset in = 0;
  Offset out = 0;
};

using WalkOffsets = BasicWalkOffsets<int64_t>;
/// Take half the instructions. They wrap around, so a negative one is read as `int32_t`.
using ShortWalkOffsets = BasicWalkOffsets<uint32_t>;

/// The tasks of a launch. Each has a `Header`, which is the kernel's own, and `rank` outer axes.
template <class Header>
struct Walks {
  const Header* headers;
  /// Innermost first. All tasks have as many, so that they are found without the header.
  const WalkAxis* axes;
  int32_t rank;
  TileMap map;

  /// Finds positions among a task's outer axes. Taking several at once shares the loads of the
  /// axes.
  template <int kCount, class Offset>
  __device__ __forceinline__ void locate(int32_t task, uint32_t (&indices)[kCount],
                                         BasicWalkOffsets<Offset> (&offsets)[kCount]) const {
    const WalkAxis* next = axes + int64_t{task} * rank;
    const auto advance = [&](int index, uint32_t steps, const WalkAxis& axis) {
      offsets[index].in += steps * static_cast<Offset>(axis.in_stride);
      offsets[index].out += steps * static_cast<Offset>(axis.out_stride);
    };
    if (rank == 0) {
      return;
    }
    const WalkAxis outermost = next[rank - 1];
#pragma unroll 1
    for (int32_t left = rank - 1; left > 0; --left) {
      const WalkAxis axis = *next++;
#pragma unroll
      for (int index = 0; index < kCount; ++index) {
        advance(index, axis.extent.split(indices[index]), axis);
      }
    }
#pragma unroll
    for (int index = 0; index < kCount; ++index) {
      advance(index, indices[index], outermost);
    }
  }
};

/// `each` times the positions of `plan`. Throws unless that is an index that kernels can divide.
inline uint32_t count_positions(const CopyPlan& plan, int64_t each = 1) {
  for (int axis = 0; axis < plan.rank; ++axis) {
    each *= plan.axes[axis].extent;
  }
  if (each > INT32_MAX) {
    check_gpu_sample_size({each});
  }
  return static_cast<uint32_t>(each);
}

/// Stages a launch's tasks. `describe(CopyPlan&, Header&)` takes the inner axes from a plan, fills
/// in its header, and returns its number of tiles.
template <class Header, class Describe>
Walks<Header> stage_walks(GpuContext& gpu, std::span<PlannedCopy> copies,
                          const Describe& describe) {
  const Scratchpad::Scope scope(gpu.host_scratchpad());
  const int64_t count = std::ssize(copies);
  const std::span tiles = gpu.host_scratchpad().allocate<int64_t>(count);
  const GpuContext::Staged<Header> headers = gpu.stage<Header>(count);
  int32_t rank = 0;
  for (int64_t task = 0; task < count; ++task) {
    tiles[task] = describe(copies[task].plan, headers.host[task]);
    rank = std::max(rank, copies[task].plan.rank);
  }
  const GpuContext::Staged<WalkAxis> axes = gpu.stage<WalkAxis>(count * rank);
  auto next = axes.host.begin();
  for (PlannedCopy& copy : copies) {
    for (int32_t index = 0; index < rank; ++index) {
      const CopyAxis axis = copy.plan.take(copy.plan.rank - 1);
      *next++ = {axis.in_stride, axis.out_stride, FastDivisor(axis.extent)};
    }
  }
  return {headers.device, axes.device, rank, TileMap(gpu, tiles)};
}

}  // namespace stoker::kernels
