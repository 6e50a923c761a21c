#include <stoker/core/rounding.h>
#include <stoker/kernels/reduce/fold_stage.h>

#include <numeric>

namespace stoker::kernels {
namespace {

constexpr int64_t kWarp = 32;
constexpr int64_t kMostCopiedSegmentBytes = 512;
constexpr int64_t kCopiedBytes = int64_t{kFoldThreads} * kFoldPacketsInFlight * kFoldPacketBytes;
constexpr int64_t kLeastUnjoinedRowBytes = 128;
constexpr int64_t kLeastTeam = 16;
constexpr int64_t kMostThreadPackets = 32;
constexpr int64_t kTileBytes = kFoldThreads * kMostThreadPackets * kFoldPacketBytes;
static_assert(kTileBytes <= kMostPartRows);
// Enough to keep any GPU busy to the end. A small launch has smaller tiles to get them.
constexpr int64_t kWantedTiles = 4096;
// Storing a total takes about as long as reading this many bytes.
constexpr int64_t kTotalCost = 8;

int64_t power_of_two_within(int64_t value) {
  return static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(std::max<int64_t>(value, 1))));
}

uint8_t floor_log2(int64_t value) {
  return static_cast<uint8_t>(std::countr_zero(static_cast<uint64_t>(power_of_two_within(value))));
}

}  // namespace

FoldGeometry::FoldGeometry(int64_t row_count, int64_t column_count, int64_t element_bytes)
    : rows(row_count), columns(column_count), part_rows(row_count) {
  const int64_t row_bytes = column_count * element_bytes;
  int64_t unit_columns = column_count;
  if (row_count * row_bytes <= kMostCopiedSegmentBytes) {
    teams = kCopiedBytes / (std::max<int64_t>(row_count, 1) * row_bytes);
  } else {
    int64_t packets = divide_up(row_bytes, kFoldPacketBytes);
    if (row_bytes < kLeastUnjoinedRowBytes) {
      joined_rows_log2 = floor_log2(kFoldPacketBytes / std::gcd(row_bytes, kFoldPacketBytes));
      packets = (row_bytes << joined_rows_log2) / kFoldPacketBytes;
    } else {
      strips = FastDivisor(divide_up(packets, kWarp));
      packets = divide_up(packets, strips.divisor());
      unit_columns = packets * kFoldPacketBytes / element_bytes;
    }
    width = packets;

    // A small team spends less on each unit, but its reads must still fill cache lines.
    const int64_t lines = divide_up(row_count, 1 << joined_rows_log2);
    const int64_t least_height =
        std::max(divide_up(lines, kMostThreadPackets),
                 std::min(divide_up(kLeastTeam, packets), divide_up(lines, kFoldPacketsInFlight)));
    teams = power_of_two_within(kFoldThreads / (packets * least_height));
    height = kFoldThreads / (teams * packets);

    const int64_t steps = divide_up(lines, height);
    const int64_t part_steps = divide_up(steps, divide_up(steps, kMostThreadPackets));
    part_rows = part_steps * height << joined_rows_log2;
    parts = FastDivisor(divide_up(steps, part_steps));
  }
  strip_columns = FastDivisor(unit_columns);
  lanes_log2 = floor_log2(std::min({kFoldThreads / (teams * unit_columns), row_count, kWarp}));
}

TileMap split_into_tiles(GpuContext& gpu, std::span<FoldStage> stages, int64_t element_bytes) {
  const auto unit_cost = [&](const FoldGeometry& geometry) {
    return (geometry.part_rows * element_bytes + kTotalCost) * geometry.strip_columns.divisor();
  };
  int64_t cost = 0;
  for (const FoldStage& stage : stages) {
    cost += stage.units() * unit_cost(stage.geometry);
  }
  const int64_t tile_cost = std::min(cost / kWantedTiles, kTileBytes);

  std::vector<int64_t> tiles;
  tiles.reserve(stages.size());
  for (FoldStage& stage : stages) {
    const int64_t teams = stage.geometry.teams;
    const int64_t rounds = divide_up<int64_t>(stage.units(), teams);
    const int64_t most_rounds =
        std::max<int64_t>(tile_cost / (teams * unit_cost(stage.geometry)), 1);
    tiles.push_back(divide_up(rounds, most_rounds));
    stage.tile_units = divide_up(rounds, tiles.back()) * teams;
  }
  return {gpu, tiles};
}

}  // namespace stoker::kernels
