#include <stoker/kernels/paste/grid.h>

#include <cmath>
#include <cstring>

namespace stoker::kernels {
namespace {

uint64_t to_phase(double tiles) {
  return static_cast<uint64_t>((tiles - std::floor(tiles)) * 0x1p63) % GridPhase::kTile;
}

/// How far a phase moves from one pixel to the next, whichever way that is.
uint64_t pace_of(const GridPhase& phase) {
  return std::min(phase.across, GridPhase::kTile - phase.across);
}

/// For how many pixels from the one at `now` a phase stays on its side of `square`.
uint64_t pixels_alike(const GridPhase& phase, uint64_t now, uint64_t square) {
  const uint64_t pace = pace_of(phase);
  const bool is_inside = now < square;
  const uint64_t room = pace == phase.across ? (is_inside ? square : GridPhase::kTile) - 1 - now
                                             : now - (is_inside ? 0 : square);
  return pace == 0 ? GridPhase::kTile : room / pace + 1;
}

void zero_runs(const ZeroGridTask& task, int64_t y, std::byte* row) {
  const auto width = static_cast<uint64_t>(task.width);
  for (uint64_t x = 0; x < width;) {
    const uint64_t first = task.first.at(y, x);
    const uint64_t second = task.second.at(y, x);
    if (first >= task.square) {
      x += pixels_alike(task.first, first, task.square);
    } else if (second >= task.square) {
      x += pixels_alike(task.second, second, task.square);
    } else {
      const uint64_t pixels = std::min({width - x, pixels_alike(task.first, first, task.square),
                                        pixels_alike(task.second, second, task.square)});
      std::memset(row + x * task.pixel_bytes, 0, pixels * task.pixel_bytes);
      x += pixels;
    }
  }
}

/// Without branches, which small squares would make hard to predict. 0 means any pixel size.
template <int64_t kPixelBytes>
void zero_pixels(const ZeroGridTask& given, int64_t y, std::byte* row) {
  const ZeroGridTask task = given;  // Which the stores cannot alias.
  const int64_t pixel_bytes = kPixelBytes > 0 ? kPixelBytes : task.pixel_bytes;
  for (int64_t x = 0; x < task.width; ++x) {
    const bool is_kept = std::max(task.first.at(y, x), task.second.at(y, x)) >= task.square;
    for (int64_t byte = 0; byte < pixel_bytes; ++byte) {
      *row++ &= static_cast<std::byte>(-int{is_kept});
    }
  }
}

}  // namespace

GridPhase GridPhase::of(double at_origin, double per_column, double per_row) {
  return {to_phase(at_origin), to_phase(per_column), to_phase(per_row)};
}

void run(CpuContext& /*cpu*/, const ZeroGridTask& task) {
  const bool has_short_runs =
      std::max(pace_of(task.first), pace_of(task.second)) > GridPhase::kTile / 16;
  auto* zero_row = zero_runs;
  if (has_short_runs && task.pixel_bytes <= 4) {
    zero_row = task.pixel_bytes == 3 ? zero_pixels<3> : zero_pixels<0>;
  }
  for (int64_t row = 0; row < task.count * task.height; ++row) {
    zero_row(task, row % task.height, task.data + row * task.width * task.pixel_bytes);
  }
}

}  // namespace stoker::kernels
