#pragma once

#include <stoker/kernels/gpu/tile_map.h>
#include <stoker/kernels/reduce/segments.h>

#include <optional>

namespace stoker::kernels {

/// One sample to normalize. See `reduce_plan.h` for `kept`, which must fit it.
struct ApplyJob {
  const ConstTensorView* in;
  /// Of the input's shape.
  std::byte* out;
  const Shape* kept;
  /// Where its statistics start.
  int64_t first_group;
};

/// Elements that lie back to back, as `Segments`.
struct ApplyRun {
  /// A multiple of 3, so that teams of whole warps suit three channels.
  static constexpr int kThreads = 192;
  static constexpr int kPacketElements = 4;
  static constexpr int kThreadPackets = 8;

  const std::byte* in;
  std::byte* out;
  int64_t first_group;
  const OuterAxis* outer_axes;
  uint32_t size;
  FastDivisor segment_size;
  FastDivisor columns;
  /// So many threads take adjacent packets, and then as many that follow those.
  uint16_t team_threads;
  /// Packets start this many elements before the first, so that warps write whole cache lines.
  uint8_t lead;
  /// Whether a thread then sees the same columns again.
  bool keeps_columns;

  constexpr uint32_t tile_size() const {
    return kThreads / team_threads * team_threads * kThreadPackets * kPacketElements;
  }
};

/// `apply_normalization` for a batch on a GPU. It chooses float32 or float64 for each group.
class GpuApply {
 public:
  /// Plans and stages, but launches nothing. All inputs have one dtype, and there is some job.
  GpuApply(GpuContext& gpu, std::span<const ApplyJob> jobs, DType out_dtype);

  /// The statistics are on the device. Their float32 forms are in the scratchpad meanwhile.
  void run(std::span<const double> means, std::span<const double> factors, double shift) const;

 private:
  GpuContext& gpu_;
  DType in_dtype_;
  DType out_dtype_;
  const ApplyRun* runs_ = nullptr;
  std::optional<TileMap> tiles_;
};

}  // namespace stoker::kernels
