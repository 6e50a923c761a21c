#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

// The arithmetic of matching boxes to anchors, for both devices.

namespace stoker::kernels {

/// A box by its centre and size, or the offsets of those from an anchor's.
struct CentredBox {
  float x;
  float y;
  float width;
  float height;
};

struct CornerBox {
  float left;
  float top;
  float right;
  float bottom;

  constexpr float area() const { return (right - left) * (bottom - top); }

  constexpr CentredBox centred() const {
    return {0.5F * (left + right), 0.5F * (top + bottom), right - left, bottom - top};
  }
};

/// Zero or NaN for boxes that do not overlap.
constexpr float intersection_over_union(const CornerBox& a, const CornerBox& b) {
  const float width = std::min(a.right, b.right) - std::max(a.left, b.left);
  const float height = std::min(a.bottom, b.bottom) - std::max(a.top, b.top);
  const float shared = std::max(width, 0.0F) * std::max(height, 0.0F);
  return shared / (a.area() + b.area() - shared);
}

/// The least intersection over union that counts as an overlap.
inline constexpr float kLeastOverlap = std::numeric_limits<float>::min();

/// When an anchor matches a box, and what it then holds.
struct BoxEncoding {
  /// The least intersection over union of a match. At least `kLeastOverlap`.
  float least_match = 0.5F;
  bool as_offsets = false;
  float scale = 1;
  CentredBox means = {0, 0, 0, 0};
  CentredBox deviations = {1, 1, 1, 1};

  constexpr CentredBox unmatched(const CornerBox& anchor) const {
    return as_offsets ? CentredBox{} : anchor.centred();
  }

  constexpr CentredBox matched(const CornerBox& anchor, const CornerBox& box) const {
    if (!as_offsets) {
      return box.centred();
    }
    const CentredBox from = scaled(anchor.centred());
    const CentredBox to = scaled(box.centred());
    return {((to.x - from.x) / from.width - means.x) / deviations.x,
            ((to.y - from.y) / from.height - means.y) / deviations.y,
            (logf(to.width / from.width) - means.width) / deviations.width,
            (logf(to.height / from.height) - means.height) / deviations.height};
  }

 private:
  constexpr CentredBox scaled(const CentredBox& box) const {
    return {box.x * scale, box.y * scale, box.width * scale, box.height * scale};
  }
};

}  // namespace stoker::kernels
