#include <stoker/kernels/elementwise/broadcast.h>

#include <stoker/core/error.h>

#include <support/errors.h>

#include <vector>

namespace stoker::kernels {
namespace {

using Shapes = std::vector<Shape>;
using testing::throws;

TEST(Broadcast, FollowsNumPy) {
  EXPECT_EQ(broadcast_shapes({8, 1, 6, 1}, {7, 1, 5}), (Shape{8, 7, 6, 5}));
  EXPECT_EQ(broadcast_shapes({}, {1}), (Shape{1}));
  EXPECT_EQ(broadcast_shapes({1, 0}, {0, 1}), (Shape{0, 0}));
  EXPECT_THAT([] { broadcast_shapes({4, 2, 3}, {0, 3}); },
              throws<ArgumentError>("(4, 2, 3)", "(0, 3)", "axis -2"));
}

TEST(Broadcast, KeepsWhatIsKnownOfPartlyUnknownShapes) {
  constexpr int64_t kAny = kUnknownExtent;
  EXPECT_EQ(broadcast_shapes({kAny, kAny, kAny, 1, 5}, {1, 3, kAny, kAny, kAny}),
            (Shape{kAny, 3, kAny, kAny, 5}));
}

/// Takes and returns the result's shape followed by the operands'.
Shapes merged(Shapes shapes) {
  merge_broadcast_axes(shapes[0], std::span(shapes).subspan(1));
  return shapes;
}

TEST(Broadcast, MergesAxesThatEveryOperandTreatsAlike) {
  EXPECT_EQ(merged({{4, 5, 3}, {4, 5, 3}, {}}), (Shapes{{60}, {60}, {1}}));
  EXPECT_EQ(merged({{4, 5, 3}, {4, 5, 1}, {3}}), (Shapes{{20, 3}, {20, 1}, {1, 3}}));
  EXPECT_EQ(merged({{4, 5, 3}, {4, 1, 3}}), (Shapes{{4, 5, 3}, {4, 1, 3}}));
  EXPECT_EQ(merged({{1, 4, 1, 5, 1}, {4, 1, 5, 1}}), (Shapes{{20}, {20}}));
  EXPECT_EQ(merged({{}, {}}), (Shapes{{1}, {1}}));
}

}  // namespace
}  // namespace stoker::kernels
