#include <stoker/kernels/paste/grid.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace stoker::kernels {
namespace {

/// Says how far a row can be skipped without a phase changing sides.
class PhaseRuns {
 public:
  PhaseRuns(const ZeroGridTask& task, const GridPhase& phase)
      : across_(phase.across),
        pixels_per_tile_(across_ == 0 ? 0 : 1 / std::abs(double{across_})),
        square_(std::clamp(task.square, 0.0F, 1.0F)),
        error_(0x1p-21 * (1.0 + std::abs(phase.origin) +
                          static_cast<double>(task.height) * std::abs(phase.down) +
                          static_cast<double>(task.width) * std::abs(phase.across))) {}

  /// From 1 to `most` pixels, which are all surely like the first, whose phase is `now`.
  int64_t pixels_alike(float now, bool is_inside, int64_t most) const {
    if (across_ == 0) {
      return most;
    }
    const double room =
        across_ > 0 ? (is_inside ? square_ : 1) - now : now - (is_inside ? 0 : square_);
    const double more = (room - error_) * pixels_per_tile_;
    return 1 + static_cast<int64_t>(std::clamp(more, 0.0, static_cast<double>(most - 1)));
  }

 private:
  float across_;
  double pixels_per_tile_;
  double square_;
  /// A bound on how far rounding moves two phases apart.
  double error_;
};

void zero_runs(const ZeroGridTask& task, int64_t y, std::byte* row) {
  const PhaseRuns first_runs(task, task.first);
  const PhaseRuns second_runs(task, task.second);
  for (int64_t x = 0; x < task.width;) {
    const float first = task.first.at(y, x);
    const float second = task.second.at(y, x);
    const int64_t rest = task.width - x;
    if (first >= task.square) {
      x += first_runs.pixels_alike(first, false, rest);
    } else if (second >= task.square) {
      x += second_runs.pixels_alike(second, false, rest);
    } else {
      const int64_t pixels = std::min(first_runs.pixels_alike(first, true, rest),
                                      second_runs.pixels_alike(second, true, rest));
      std::memset(row + x * task.pixel_bytes, 0, pixels * task.pixel_bytes);
      x += pixels;
    }
  }
}

/// Without branches, which small squares would make hard to predict. 0 means any pixel size.
template <int64_t kPixelBytes>
void zero_pixels(const ZeroGridTask& given, int64_t y, std::byte* row) {
  constexpr int32_t kChunk = 64;
  const ZeroGridTask task = given;  // Which the stores cannot alias.
  const int64_t pixel_bytes = kPixelBytes > 0 ? kPixelBytes : task.pixel_bytes;
  for (int64_t left = 0; left < task.width; left += kChunk) {
    int32_t masks[kChunk];
    for (int32_t x = 0; x < kChunk; ++x) {
      masks[x] = -int32_t{task.first.at(y, left + x) >= task.square} |
                 -int32_t{task.second.at(y, left + x) >= task.square};
    }
    for (int64_t x = 0; x < std::min<int64_t>(kChunk, task.width - left); ++x) {
      for (int64_t byte = 0; byte < pixel_bytes; ++byte) {
        *row++ &= static_cast<std::byte>(masks[x]);
      }
    }
  }
}

}  // namespace

void run(CpuContext& /*cpu*/, const ZeroGridTask& task) {
  const bool has_short_runs =
      std::max(std::abs(task.first.across), std::abs(task.second.across)) > 1.0F / 24;
  auto* zero_row = zero_runs;
  if (has_short_runs && task.pixel_bytes <= 4) {
    zero_row = task.pixel_bytes == 3 ? zero_pixels<3> : zero_pixels<0>;
  }
  for (int64_t row = 0; row < task.count * task.height; ++row) {
    zero_row(task, row % task.height, task.data + row * task.width * task.pixel_bytes);
  }
}

}  // namespace stoker::kernels
