#pragma once

#include <stoker/core/random.h>
#include <stoker/operators/detection/box_format.h>

#include <optional>

namespace stoker::operators {

/// A window, relative to its image and as `slice` takes it.
struct CropWindow {
  RelativeBox box;
  Point anchor = {0, 0, 0};
  Point shape = {1, 1, 1};
};

/// A width, a height and a depth in pixels.
using PixelSize = std::array<int32_t, 3>;

struct ClosedRange {
  float least = 1;
  float most = 1;
};

/// Windows of random size, with relative anchors and shapes.
struct ScaledWindows {
  int dimensions = 2;
  /// Of each side, over the image's.
  ClosedRange scaling;
  /// Of x over y, x over z and y over z.
  std::array<ClosedRange, 3> aspect_ratios;
  /// Aspect ratios are those of the window in an image of this size.
  PixelSize image = {1, 1, 1};

  /// Nothing if the sides that were drawn have a wrong aspect ratio.
  std::optional<CropWindow> draw(Rng& rng) const;
};

/// Windows of one size, with anchors and shapes in pixels. One that is larger than the image
/// covers it.
struct FixedWindows {
  PixelSize window;
  PixelSize image;

  CropWindow draw(Rng& rng) const;
};

}  // namespace stoker::operators
