#include <stoker/core/rounding.h>
#include <stoker/kernels/reduce/fold_stage.h>

#include <numeric>

namespace stoker::kernels {
namespace {

constexpr int64_t kWarp = 32;
constexpr int64_t kMostCopiedSegmentBytes = 512;
constexpr int64_t kCopiedBytes = int64_t{kFoldThreads} * kFoldPacketsInFlight * kFoldPacketBytes;
constexpr int64_t kLeastUnjoinedRowBytes = 128;
constexpr int64_t kMostThreadPackets = 32;
constexpr int64_t kTileBytes = kFoldThreads * kMostThreadPackets * kFoldPacketBytes;
static_assert(kTileBytes <= kMostPartRows);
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

    // A team fills a warp if that leaves each thread enough packets to have in flight.
    const int64_t lines = divide_up(row_count, 1 << joined_rows_log2);
    const int64_t least_height =
        std::max(divide_up(lines, kMostThreadPackets),
                 std::min(divide_up(kWarp, packets), divide_up(lines, kFoldPacketsInFlight)));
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

int64_t FoldStage::split_into_tiles(int64_t element_bytes) {
  const int64_t round_cost = (geometry.part_rows * element_bytes + kTotalCost) *
                             geometry.strip_columns.divisor() * geometry.teams;
  const int64_t rounds = divide_up<int64_t>(units(), geometry.teams);
  const int64_t tiles = divide_up(rounds, std::max<int64_t>(kTileBytes / round_cost, 1));
  tile_units = divide_up(rounds, tiles) * geometry.teams;
  return tiles;
}

}  // namespace stoker::kernels
