#pragma once

#include <stoker/kernels/boxes/box_encoding.h>
#include <stoker/kernels/context.h>

#include <vector>

namespace stoker::kernels {

/// A detector's anchors, arranged once for all samples.
struct AnchorTable {
  static constexpr int kGroupSize = 16;

  /// Adjacent anchors, for vectors to load. The last group is filled up with empty ones.
  struct alignas(64) Group {
    float left[kGroupSize];
    float top[kGroupSize];
    float right[kGroupSize];
    float bottom[kGroupSize];
  };

  /// `boxes` is not empty.
  AnchorTable(std::vector<CornerBox> boxes, const BoxEncoding& rules);

  std::vector<CornerBox> anchors;
  BoxEncoding encoding;
  std::vector<Group> groups;
  /// The output for a sample with no boxes.
  std::vector<CentredBox> unmatched;
};

/// Gives each anchor the box that it overlaps most, if that is enough for a match, and then gives
/// each box the anchor that it overlaps most, however little. The last wins every tie. An anchor
/// with no box gets the label 0.
struct EncodeBoxesTask {
  /// On the host.
  const AnchorTable* table;
  const CornerBox* boxes;
  const int32_t* labels;
  int32_t count;
  /// One of each for every anchor.
  CentredBox* out_boxes;
  int32_t* out_labels;
};

void run(CpuContext& cpu, const EncodeBoxesTask& task);
/// The tasks share their table.
void run(GpuContext& gpu, std::span<const EncodeBoxesTask> tasks);

}  // namespace stoker::kernels
