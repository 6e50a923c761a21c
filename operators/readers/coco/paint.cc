#include <stoker/operators/readers/coco/paint.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

namespace stoker::operators {
namespace {

// A pixel's centre lies between this fine step of the pixel and the next.
constexpr int kBeforeCentre = kFineSteps / 2;

struct FinePoint {
  int64_t x;
  int64_t y;
};

/// How many of `count` pixels have their centres before the fine step `fine`.
int64_t centres_before(int64_t fine, int64_t count) {
  return std::clamp<int64_t>((fine + kFineSteps - 1 - kBeforeCentre) / kFineSteps, 0, count);
}

/// An edge, as one fine point for each step along its longer axis.
class FineEdge {
 public:
  FineEdge(FinePoint a, FinePoint b) : is_steep_(std::abs(b.y - a.y) > std::abs(b.x - a.x)) {
    if (is_steep_) {
      a = {a.y, a.x};
      b = {b.y, b.x};
    }
    if (a.x > b.x) {
      std::swap(a, b);
    }
    start_ = a;
    length_ = b.x - a.x;
    slope_ = static_cast<double>(b.y - a.y) / static_cast<double>(std::max<int64_t>(length_, 1));
  }

  /// The lesser fine y of the two points between which it passes from `x` to `x + 1`.
  int64_t crossing(int64_t x) const {
    if (!is_steep_) {
      return std::min(across(x - start_.x), across(x + 1 - start_.x));
    }
    int64_t before = 0;
    for (int64_t after = length_; after - before > 1;) {
      const int64_t middle = (before + after) / 2;
      ((across(middle) > x) == (slope_ > 0) ? after : before) = middle;
    }
    return start_.x + before;
  }

 private:
  int64_t across(int64_t step) const {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): as in `fine_coordinate`.
    return static_cast<int64_t>(static_cast<double>(start_.y) + slope_ * step + 0.5);
  }

  bool is_steep_;
  /// With the longer axis as x.
  FinePoint start_;
  int64_t length_;
  double slope_;
};

}  // namespace

void paint_polygon(const LabelCanvas& canvas, std::span<const int32_t> outline, int32_t label) {
  const auto vertex = [&](size_t at) { return FinePoint{outline[at], outline[at + 1]}; };
  int64_t left = canvas.width, right = 0, top = canvas.height, bottom = 0;
  for (size_t at = 0; at < outline.size(); at += 2) {
    left = std::min(left, centres_before(vertex(at).x, canvas.width));
    right = std::max(right, centres_before(vertex(at).x, canvas.width));
    top = std::min(top, centres_before(vertex(at).y, canvas.height));
    bottom = std::max(bottom, centres_before(vertex(at).y, canvas.height));
  }
  if (left >= right || top >= bottom) {
    return;
  }

  // Going down a column, each crossing of the outline leads into the polygon or out of it.
  const int64_t width = right - left;
  std::vector<uint8_t> turns((bottom - top + 1) * width);
  for (size_t at = 0; at < outline.size(); at += 2) {
    const FinePoint from = vertex(at);
    const FinePoint to = vertex((at + 2) % outline.size());
    const FineEdge edge(from, to);
    const int64_t stop = centres_before(std::max(from.x, to.x), canvas.width);
    for (int64_t x = centres_before(std::min(from.x, to.x), canvas.width); x < stop; ++x) {
      const int64_t y = centres_before(edge.crossing(x * kFineSteps + kBeforeCentre), bottom);
      turns[std::max<int64_t>(y - top, 0) * width + x - left] ^= 1;
    }
  }
  for (int64_t y = top; y < bottom; ++y) {
    uint8_t* const inside = &turns[(y - top) * width];
    int32_t* const row = &canvas.pixels[y * canvas.width + left];
    for (int64_t x = 0; x < width; ++x) {
      row[x] = std::max(row[x], inside[x] * label);
      inside[width + x] ^= inside[x];
    }
  }
}

void paint_runs(const LabelCanvas& canvas, std::span<const int32_t> runs, int32_t label) {
  int64_t start = 0;
  for (size_t run = 0; run < runs.size(); start += runs[run++]) {
    int64_t x = start / canvas.height;
    int64_t y = start % canvas.height;
    for (int32_t left = run % 2 == 0 ? 0 : runs[run]; left > 0; --left) {
      int32_t& pixel = canvas.pixels[y * canvas.width + x];
      pixel = std::max(pixel, label);
      if (++y == canvas.height) {
        y = 0;
        ++x;
      }
    }
  }
}

}  // namespace stoker::operators
