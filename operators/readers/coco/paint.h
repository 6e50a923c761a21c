#pragma once

#include <cstdint>
#include <span>

namespace stoker::operators {

constexpr int64_t kMaxMaskPixels = int64_t{1} << 28;
constexpr double kMaxCoordinate = 1e8;

/// COCO defines a polygon's pixels by its outline on a grid that is this much finer.
constexpr int kFineSteps = 5;

/// The place on that grid of a coordinate no larger than `kMaxCoordinate`.
inline int32_t fine_coordinate(double coordinate) {
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): COCO's masks depend on this very rounding.
  return static_cast<int32_t>(kFineSteps * coordinate + 0.5);
}

/// A label for each pixel, row by row. Painting keeps the greater of two labels.
struct LabelCanvas {
  std::span<int32_t> pixels;
  int64_t height = 0;
  int64_t width = 0;
};

/// `outline` holds the fine x and y of each vertex. It may reach outside the canvas.
void paint_polygon(const LabelCanvas& canvas, std::span<const int32_t> outline, int32_t label);

/// `runs` go down the columns, are unpainted and painted in turn, and add up to the canvas.
void paint_runs(const LabelCanvas& canvas, std::span<const int32_t> runs, int32_t label);

}  // namespace stoker::operators
