#include <stoker/operators/image/random_crop_arguments.h>

#include <stoker/core/error.h>

#include <support/errors.h>

#include <cmath>

namespace stoker::operators {
namespace {

using testing::throws;

Shape window_shape(const RandomCropArguments& arguments, int64_t height, int64_t width) {
  return arguments.random_window(Rng(1, 0), height, width).shape;
}

TEST(RandomCropArguments, WindowsFitAnyImage) {
  const RandomCropArguments extreme{{0, 2}, {1e-30F, 1e30F}, 3};
  for (const RandomCropArguments& arguments : {RandomCropArguments{}, extreme}) {
    for (const int64_t height : {1, 2, 3, 50, 1 << 30}) {
      for (const int64_t width : {1, 2, 7, 60, 1 << 25}) {
        for (int position = 0; position < 50; ++position) {
          const Box window = arguments.random_window(Rng(1, position), height, width);
          ASSERT_TRUE(window.is_inside({height, width}) && window.shape.volume() > 0)
              << concat(window, " in ", height, " x ", width);
        }
      }
    }
  }
  EXPECT_EQ(window_shape({}, 0, 5), (Shape{0, 5}));
}

TEST(RandomCropArguments, AreaLogRatioAndPositionAreUniform) {
  // Every window that these ranges allow fits, so none is rejected.
  const RandomCropArguments arguments{{0.1F, 0.4F}, {0.5F, 2}};
  constexpr int kDraws = 8000;
  constexpr double kSide = 10000;
  int quartiles[4][4] = {};
  for (int position = 0; position < kDraws; ++position) {
    const auto [start, shape] = arguments.random_window(Rng(2, position), kSide, kSide);
    const double height = shape[0];
    const double width = shape[1];
    const double fractions[] = {(height * width / (kSide * kSide) - 0.1) / 0.3,
                                (std::log2(width / height) + 1) / 2, start[0] / (kSide - height),
                                start[1] / (kSide - width)};
    for (int index = 0; index < 4; ++index) {
      ++quartiles[index][std::clamp(static_cast<int>(4 * fractions[index]), 0, 3)];
    }
  }
  for (const auto& counts : quartiles) {
    for (const int count : counts) {
      EXPECT_NEAR(count, kDraws / 4.0, 160);  // Four deviations.
    }
  }
}

TEST(RandomCropArguments, FallsBackToTheLargestWindowAllowed) {
  EXPECT_EQ(window_shape({}, 10, 200), (Shape{10, 13}));
  EXPECT_EQ(window_shape({}, 200, 12), (Shape{16, 12}));
  EXPECT_EQ(window_shape({.random_area = {0.9F, 1}}, 60, 100), (Shape{60, 80}));
  EXPECT_EQ(window_shape({.random_area = {0.2F, 0.5F}, .num_attempts = 0}, 40, 50),
            (Shape{28, 35}));
}

TEST(RandomCropArguments, RefusesBadRanges) {
  const auto validating = [](const RandomCropArguments& arguments) {
    return [=] { arguments.validate(); };
  };
  for (const std::vector<float>& range :
       {std::vector<float>{}, {0.5F, 0.2F}, {-1, 1}, {0}, {NAN, 1}, {1, INFINITY}, {1, 1, 1}}) {
    EXPECT_THAT(validating({.random_area = range}), throws<ArgumentError>("'random_area'"));
    EXPECT_THAT(validating({.random_aspect_ratio = range}),
                throws<ArgumentError>("'random_aspect_ratio'"));
  }
  EXPECT_THAT(validating({.random_area = {8, 100}}), throws<ArgumentError>("[8, 100]"));
  EXPECT_THAT(validating({.num_attempts = -1}), throws<ArgumentError>("'num_attempts'", "-1"));
}

}  // namespace
}  // namespace stoker::operators
