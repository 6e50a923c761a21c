#pragma once

#include <stoker/core/rounding.h>

#include <cub/block/block_reduce.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <stoker/kernels/gpu/launch.cuh>
#include <stoker/kernels/reduce/fold_slots.cuh>

namespace stoker::kernels {

/// An array in shared memory with a gap after each row of banks, so that strides do not conflict.
template <class T, int kSize>
struct SpreadArray {
  static constexpr uint32_t kRow = 128 / sizeof(T);
  static constexpr uint32_t kGap = sizeof(T) < 4 ? 4 / sizeof(T) : 1;

  __device__ T& operator[](uint32_t index) { return items[index + index / kRow * kGap]; }

  alignas(8) T items[kSize + kSize / kRow * kGap];
};

/// Where a unit lies in its stage.
struct FoldUnit {
  __device__ FoldUnit(const FoldGeometry& geometry, uint32_t index) {
    strip = geometry.strips.split(index);
    total_row = index;
    first_row = geometry.parts.split(index) * geometry.part_rows;
    segment = index;
    rows = min(geometry.part_rows, geometry.rows - first_row);
  }

  uint32_t strip;
  uint32_t total_row;
  uint32_t first_row;
  uint32_t segment;
  uint32_t rows;
};

/// A block's work on up to `teams` units.
template <class Rule>
struct FoldRound {
  using Bits = typename Rule::Bits;
  using Total = typename Rule::Total;
  using Packets = PacketsInFlight<Rule>;
  using BlockReduce = cub::BlockReduce<Total, kFoldThreads>;
  using WarpReduce = cub::WarpReduce<Total>;

  static constexpr int kSlots = Packets::kElements;

  struct Shared {
    union {
      SpreadArray<Bits, kFoldThreads * kFoldPacketsInFlight * kSlots> elements;
      SpreadArray<Total, kFoldThreads * kSlots> totals;
    };
    typename BlockReduce::TempStorage block;
    typename WarpReduce::TempStorage warps[kFoldThreads / kWarpSize];
  };

  Shared& shared;
  const FoldLaunch& how;
  const Rule& rule;
  const FoldStage stage;
  uint32_t first_unit;
  uint32_t units;

  __device__ int64_t segment_size() const {
    return int64_t{stage.geometry.rows} * stage.geometry.columns;
  }
  __device__ const std::byte* address_of(int64_t element) const {
    return how.in + stage.in + element * int64_t{sizeof(Bits)};
  }
  __device__ Bounds bounds() const {
    return {address_of(0), address_of(stage.segments * segment_size())};
  }
  __device__ const double* centers_of(const FoldUnit& unit) const {
    return how.centers + stage.first_group +
           first_group_of(unit.segment, stage.geometry.columns, stage.outer_axes);
  }
  __device__ bool is_one_run() const {
    return stage.geometry.columns == 1 && stage.geometry.teams == 1;
  }

  /// Fills `shared.elements`.
  __device__ void copy_segments(bool is_last) const {
    const int first = static_cast<int>(threadIdx.x) * kSlots;
    const int left = static_cast<int>(units * segment_size()) - first;
    if (!is_last) {
      const std::byte* next = address_of((first_unit + units) * segment_size() + first);
      Packets::prefetch(next, kFoldThreads * kFoldPacketBytes, [&](int packet) {
        return next + packet * kFoldThreads * kFoldPacketBytes < bounds().end;
      });
    }
    const Packets packets(rule, address_of(first_unit * segment_size() + first),
                          kFoldThreads * kFoldPacketBytes, bounds(),
                          [&](int packet) { return left - packet * kFoldThreads * kSlots; });
#pragma unroll
    for (int packet = 0; packet < kFoldPacketsInFlight; ++packet) {
      auto* words =
          reinterpret_cast<uint32_t*>(&shared.elements[first + packet * kFoldThreads * kSlots]);
#pragma unroll
      for (int word = 0; word < 4; ++word) {
        words[word] = packets.words[packet].items[word];
      }
    }
  }

  /// Folds this thread's packets of a unit: those `across` from its edge, from `line` on.
  __device__ void fold_packets(const FoldUnit& unit, uint32_t line, uint32_t across,
                               Slots<Rule>& slots) const {
    const FoldGeometry& geometry = stage.geometry;
    const uint32_t columns = geometry.columns;
    const uint32_t line_size = columns << geometry.joined_rows_log2;
    const uint32_t whole_lines = unit.rows >> geometry.joined_rows_log2;
    const uint32_t rest = (unit.rows - (whole_lines << geometry.joined_rows_log2)) * columns;
    const uint32_t start = (unit.strip * geometry.width + across) * kSlots;
    const int count = min(static_cast<int>(line_size - start), kSlots);
    const int last_count = rest > start ? static_cast<int>(rest - start) : 0;

    double centers[kSlots] = {};
    if (std::same_as<Total, double> && how.centers != nullptr) {
      const double* all = centers_of(unit);
      uint32_t column = start % columns;
#pragma unroll
      for (int slot = 0; slot < kSlots; ++slot) {
        centers[slot] = slot < count ? all[column] : 0;
        column = column + 1 == columns ? 0 : column + 1;
      }
    }

    const Bounds tensor = bounds();
    const int64_t stride = int64_t{line_size} * geometry.height * int64_t{sizeof(Bits)};
    const std::byte* in = address_of(unit.segment * segment_size() + start +
                                     int64_t{unit.first_row} * columns + int64_t{line} * line_size);
#pragma unroll 1
    for (; line < whole_lines + (rest > 0 ? 1 : 0);
         line += kFoldPacketsInFlight * geometry.height) {
      const auto count_of = [&](int packet) {
        const uint32_t at = line + packet * geometry.height;
        return at < whole_lines ? count : at == whole_lines ? last_count : 0;
      };
      Packets::prefetch(in + kFoldPacketsInFlight * stride, stride, [&](int packet) {
        return count > 0 && line + (kFoldPacketsInFlight + packet) * geometry.height < whole_lines;
      });
      slots.add(rule, Packets(rule, in, stride, tensor, count_of), centers);
      in += kFoldPacketsInFlight * stride;
    }
  }

  /// Fills `shared.totals` with the teams' slots, or fewer values if all are of one column.
  __device__ void fold_units() const {
    const FoldGeometry& geometry = stage.geometry;
    const uint32_t line = threadIdx.x / geometry.width;
    const uint32_t team = line / geometry.height;
    Slots<Rule> slots;
    if (team < units) {
      fold_packets(FoldUnit(geometry, first_unit + team), line - team * geometry.height,
                   threadIdx.x - line * geometry.width, slots);
    }
    if (geometry.columns > 1) {
#pragma unroll
      for (int slot = 0; slot < kSlots; ++slot) {
        shared.totals[threadIdx.x * kSlots + slot] = slots[slot];
      }
      return;
    }
    Total total = slots[0];
#pragma unroll
    for (int slot = 1; slot < kSlots; ++slot) {
      total = rule(total, slots[slot]);
    }
    if (is_one_run()) {
      total = BlockReduce(shared.block).Reduce(total, rule);
    }
    shared.totals[threadIdx.x] = total;
  }

  /// The rows of `strip_columns` values that each unit has in shared memory.
  __device__ uint32_t shared_rows() const {
    const FoldGeometry& geometry = stage.geometry;
    if (geometry.is_copied()) {
      return geometry.rows;
    }
    if (geometry.columns == 1) {
      return is_one_run() ? 1 : geometry.height;
    }
    return uint32_t{geometry.height} << geometry.joined_rows_log2;
  }

  /// Folds the values in shared memory from `first` to `end`.
  __device__ Total gather(uint32_t first, uint32_t end, uint32_t stride, double center) const {
    Total total = 0;
    if (stage.geometry.is_copied()) {
      rule.with_step([&](const auto& step) {
#pragma unroll 1
        for (uint32_t index = first; index < end; index += stride) {
          total = step(total, shared.elements[index], center);
        }
      });
    } else {
#pragma unroll 1
      for (uint32_t index = first; index < end; index += stride) {
        total = rule(total, shared.totals[index]);
      }
    }
    return total;
  }

  /// Whether each total is of so few elements that storing it is most of the work, and is stored
  /// in one of the usual ways.
  __device__ bool has_plain_short_totals() const {
    const bool is_plain =
        how.results.dtype == DType::Float32 && (how.results.form == FoldResults::Form::Quotient ||
                                                how.results.form == FoldResults::Form::Total);
    return stage.geometry.is_copied() && stage.geometry.lanes_log2 == 0 &&
           stage.group_size != FoldStage::kPartial &&
           (how.fold == Fold::Sum ? is_plain : how.fold == Fold::Min || how.fold == Fold::Max);
  }

  /// What `store_totals` does for those, with the choices that cannot arise compiled away.
  __device__ void store_plain_short_totals() const {
    FoldLaunch known = how;
    known.fold = Fold::Sum;
    known.results.dtype = DType::Float32;
    known.results.form = how.results.form == FoldResults::Form::Total ? FoldResults::Form::Total
                                                                      : FoldResults::Form::Quotient;
    const uint32_t columns = stage.geometry.columns;
    const auto size = static_cast<uint32_t>(segment_size());
    (std::same_as<Total, double> ? Rule(known) : rule).with_step([&](const auto& step) {
#pragma unroll 1
      for (uint32_t index = threadIdx.x; index < units * columns; index += kFoldThreads) {
        const uint32_t first =
            index + stage.geometry.strip_columns.quotient(index) * (size - columns);
        Total total = 0;
#pragma unroll 1
        for (uint32_t element = first; element < first + size; element += columns) {
          total = step(total, shared.elements[element], 0);
        }
        rule.store(total,
                   {known, stage, int64_t{first_unit} * columns + index, stage.geometry.rows, 0});
      }
    });
  }

  /// Puts together and stores the total of each column of each unit.
  __device__ void store_totals() const {
    const FoldGeometry& geometry = stage.geometry;
    const uint32_t columns = geometry.strip_columns.divisor();
    const uint32_t unit_values = shared_rows() * columns;
    const uint32_t lane = threadIdx.x & ((1U << geometry.lanes_log2) - 1);
    // Whole warps take each turn of the loop, as they must reduce together.
    const uint32_t end = round_up(units * columns << geometry.lanes_log2, kWarpSize);
#pragma unroll 1
    for (uint32_t worker = threadIdx.x; worker < end; worker += kFoldThreads) {
      uint32_t team = worker >> geometry.lanes_log2;
      const uint32_t across = geometry.strip_columns.split(team);
      const FoldUnit unit(geometry, first_unit + min(team, units - 1));
      const uint32_t column = unit.strip * columns + across;
      const bool exists = team < units && column < geometry.columns;
      const double center = exists && how.centers != nullptr ? centers_of(unit)[column] : 0;

      Total total =
          gather(team * unit_values + lane * columns + across,
                 exists ? (team + 1) * unit_values : 0, columns << geometry.lanes_log2, center);
      if (geometry.lanes_log2 > 0) {
        total = WarpReduce(shared.warps[threadIdx.x / kWarpSize])
                    .HeadSegmentedReduce(total, lane == 0, rule);
      }
      if (exists && lane == 0) {
        const int64_t index = int64_t{unit.total_row} * geometry.columns + column;
        rule.store(total, {how, stage, index, unit.rows, center});
      }
    }
  }
};

}  // namespace stoker::kernels
