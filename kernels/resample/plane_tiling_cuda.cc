#include <stoker/core/rounding.h>
#include <stoker/kernels/resample/plane_tiling.h>

#include <algorithm>

namespace stoker::kernels {
namespace {

/// The size of the parts when `total` is split evenly into the fewest of at most `most`.
int64_t even_part(int64_t total, int64_t most) { return divide_up(total, divide_up(total, most)); }

}  // namespace

std::optional<PlaneTiling> tile_plane(const AxisFilter& x, Run columns, int64_t in_width,
                                      int64_t out_height, int64_t channels) {
  // Neighbouring tiles both blend the input that they share, so a tile is narrowed, to make room
  // for more rows, only while that is a small part of it.
  const int64_t overlap = (x.taps() + 1) * channels;
  constexpr int64_t kNarrow = PlaneTiling::kLine / 2;
  const int64_t width = 16 * overlap <= kNarrow ? kNarrow : PlaneTiling::kLine;
  if (2 * overlap > width) {
    return std::nullopt;
  }
  const int64_t length = std::max(in_width, columns.size) * channels;
  const int64_t tile_columns =
      even_part(columns.size, std::max<int64_t>(columns.size * (width - overlap) / length, 1));

  int64_t pitch = 0;
  for (int64_t left = 0; left < columns.size; left += tile_columns) {
    const Run part = {columns.start + left, std::min(tile_columns, columns.size - left)};
    pitch = std::max(pitch, round_up(x.input_for(part).size * channels, PlaneTiling::kChunk));
  }
  const int64_t bands = PlaneTiling::kLine / std::max(pitch, tile_columns * channels);
  if (bands == 0) {
    return std::nullopt;
  }
  const int64_t rows =
      PlaneTiling::kBand * even_part(divide_up(out_height, PlaneTiling::kBand), bands);
  return PlaneTiling{static_cast<int32_t>(rows), static_cast<int32_t>(tile_columns),
                     static_cast<int32_t>(pitch)};
}

}  // namespace stoker::kernels
