#include <stoker/core/random.h>
#include <stoker/kernels/boxes/encode_boxes.h>

#include <numeric>

#include "support/simd_targets.h"

namespace stoker::kernels {
namespace {

/// On a coarse grid, so that overlaps tie. Some are empty.
std::vector<CornerBox> grid_boxes(Rng& rng, int count) {
  const auto step = [&] { return static_cast<float>(rng.below(5)) / 8; };
  std::vector<CornerBox> boxes(count);
  for (CornerBox& box : boxes) {
    box = {step(), step()};
    box.right = box.left + step();
    box.bottom = box.top + step();
  }
  return boxes;
}

/// For each anchor, its box counted from 1, or 0.
std::vector<int32_t> match_plainly(const AnchorTable& table, std::span<const CornerBox> boxes) {
  std::vector<int32_t> matches(table.anchors.size());
  std::vector<float> most(matches.size(), table.encoding.least_match);
  for (int32_t box = 0; box < std::ssize(boxes); ++box) {
    std::pair<float, size_t> best(0, matches.size() - 1);
    for (size_t anchor = 0; anchor < matches.size(); ++anchor) {
      const float overlap = intersection_over_union(table.anchors[anchor], boxes[box]);
      best = overlap > 0 ? std::max(best, {overlap, anchor}) : best;
      if (overlap >= most[anchor]) {
        most[anchor] = overlap;
        matches[anchor] = box + 1;
      }
    }
    most[best.second] = 2;
    matches[best.second] = box + 1;
  }
  return matches;
}

TEST(EncodeBoxes, MatchesAsAPlainLoopDoes) {
  testing::for_each_simd_target([] {
    CpuContext cpu;
    for (int count = 1; count < 70; ++count) {
      Rng rng(count, 0);
      const AnchorTable table(grid_boxes(rng, count),
                              {.least_match = count % 3 == 0 ? kLeastOverlap : 0.25F});
      const std::vector<CornerBox> boxes = grid_boxes(rng, count % 9);
      std::vector<int32_t> labels(boxes.size());
      std::iota(labels.begin(), labels.end(), 1);
      std::vector<CentredBox> out(count);
      std::vector<int32_t> matches(count, -1);
      run(cpu, EncodeBoxesTask{&table, boxes.data(), labels.data(), count % 9, out.data(),
                               matches.data()});
      ASSERT_EQ(matches, match_plainly(table, boxes)) << count;
      for (int anchor = 0; anchor < count; ++anchor) {
        const int32_t box = matches[anchor] - 1;
        EXPECT_EQ(out[anchor].x, (box < 0 ? table.anchors[anchor] : boxes[box]).centred().x);
      }
    }
  });
}

}  // namespace
}  // namespace stoker::kernels
