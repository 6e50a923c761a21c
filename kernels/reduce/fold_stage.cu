#include <stoker/kernels/reduce/fold_stage.h>

#include <stoker/kernels/gpu/launch.cuh>
#include <stoker/kernels/reduce/fold_round.cuh>

namespace stoker::kernels {
namespace {

/// On one multiprocessor. This bounds the registers, and keeps ptxas from spilling to save a few.
constexpr int kLeastBlocks = 4;

template <class Rule>
__global__ __launch_bounds__(kFoldThreads, kLeastBlocks) void fold_segments(const FoldStage* stages,
                                                                            TileMap tiles,
                                                                            const FoldLaunch how) {
  __shared__ typename FoldRound<Rule>::Shared shared;
  const Tile tile = find_tile(tiles);
  const FoldStage& stage = stages[tile.task];
  const Rule rule(how);
  const uint32_t teams = stage.geometry.teams;
  uint32_t first = tile.index * stage.tile_units;
  const uint32_t end = min(first + stage.tile_units, stage.units());
  for (; first < end; first += teams) {
    // Each half reads the stage anew, so that it holds in registers only what it needs.
    const auto round = [&] {
      return FoldRound<Rule>{shared, how, rule, stage, first, min(teams, end - first)};
    };
    if (const FoldRound<Rule> reading = round(); reading.stage.geometry.is_copied()) {
      reading.copy_segments(first + teams >= end);
    } else {
      reading.fold_units();
    }
    __syncthreads();
    if (const FoldRound<Rule> writing = round(); writing.has_plain_short_totals()) {
      writing.store_plain_short_totals();
    } else {
      writing.store_totals();
    }
    __syncthreads();
  }
}

using Kernel = void (*)(const FoldStage*, TileMap, FoldLaunch);

template <class Bits>
Kernel choose_kernel(Fold fold) {
  if (fold == Fold::Min || fold == Fold::Max) {
    return fold_segments<Extremes<Bits>>;
  }
  if constexpr (sizeof(Bits) == 1) {
    return fold_segments<ByteSums>;
  } else if constexpr (sizeof(Bits) == 2) {
    return fold_segments<RealSums<Bits>>;
  } else {
    return fold == Fold::WrappingSum ? fold_segments<WrappingSums<Bits>>
                                     : fold_segments<RealSums<Bits>>;
  }
}

}  // namespace

void launch_fold(GpuContext& gpu, const FoldStage* stages, const TileMap& tiles,
                 const FoldLaunch& how) {
  const int64_t size = size_of(how.dtype);
  const Kernel kernel = size == 1   ? choose_kernel<uint8_t>(how.fold)
                        : size == 2 ? choose_kernel<uint16_t>(how.fold)
                        : size == 4 ? choose_kernel<uint32_t>(how.fold)
                                    : choose_kernel<uint64_t>(how.fold);
  launch(gpu, kernel, {tiles.tiles, kFoldThreads}, stages, tiles, how);
}

}  // namespace stoker::kernels
