#include <stoker/core/rounding.h>
#include <stoker/kernels/copy/tiles.h>

#include <stoker/kernels/copy/item_mover.h>
#include <stoker/kernels/copy/shuffle.h>

#include <algorithm>
#include <bit>
#include <cstdlib>

// A tile is transposed into a buffer, whose rows are then copied out. Each cache line of either
// tensor is thus used in one go, so strides that are powers of two, and map all of a tile's lines
// to one set of the cache, do no harm.

namespace stoker::kernels {
namespace {

constexpr int64_t kBufferBytes = 65536;
constexpr int64_t kLongestSide = 512;
constexpr int64_t kLargestItem = 32;
constexpr int64_t kSmallestTile = 64;
constexpr int64_t kCacheLine = 64;
// A smaller input is likely to be in cache, where prefetching only costs.
constexpr int64_t kCachedBytes = int64_t{1} << 20;

/// Axes along which items are adjacent on one side of the copy, taken as one. Tiles are whole along
/// all of them but the outermost.
class Run {
 public:
  /// `dense` is the stride on that side, and `other` the stride on the other.
  Run(int64_t CopyAxis::* dense, int64_t CopyAxis::* other) : dense_(dense), other_(other) {
    offsets_[0] = 0;
  }

  /// Takes from the plan the axis that continues the run, if there is one.
  bool grow(CopyPlan& plan, int64_t item_bytes) {
    for (int index = 0; index < plan.rank; ++index) {
      if (std::abs(plan.axes[index].*dense_) == length() * item_bytes) {
        if (plan.axes[index].*dense_ < 0) {
          plan.reverse(index);
        }
        cut(length());
        inner_ = length();
        outer_ = plan.take(index);
        return true;
      }
    }
    return false;
  }

  /// Makes a tile's side as long as it can be within `limit`, and returns it.
  int64_t cut(int64_t limit) {
    step_ = std::min(outer_.extent, limit / inner_);
    for (int64_t index = inner_; index < step_ * inner_; ++index) {
      offsets_[index] = offsets_[index - inner_] + outer_.*other_;
    }
    return step_ * inner_;
  }

  int64_t length() const { return inner_ * outer_.extent; }
  const CopyAxis& outer() const { return outer_; }
  /// How far a tile reaches along the outermost axis.
  int64_t step() const { return step_; }

  /// For the tile that starts at `first` on the outermost axis, where each item of the run is on
  /// the other side.
  std::span<const int64_t> offsets(int64_t first) const {
    return std::span(offsets_).first(std::min(step_, outer_.extent - first) * inner_);
  }

 private:
  int64_t CopyAxis::* dense_;
  int64_t CopyAxis::* other_;
  int64_t inner_ = 1;
  int64_t step_ = 1;
  CopyAxis outer_;
  std::array<int64_t, kLongestSide> offsets_;
};

void transpose_items(const Tile& tile) {
  with_item_mover(tile.item_bytes, [&](auto move) {
    const auto [in, in_end, lines, length, item_bytes, buffer, pitch] = tile;
    std::byte* column = buffer;
    for (const int64_t line : lines) {
      int64_t first = 0;
      // RGB pixels move as one word, whose last byte the next line overwrites.
      if (item_bytes == 3 && column + 3 < buffer + pitch) {
#pragma GCC unroll 4
        for (; first < length - 1; ++first) {
          std::memcpy(column + first * pitch, in + (line + first * 3), 4);
        }
      }
#pragma GCC unroll 4
      for (int64_t x = first; x < length; ++x) {
        move(column + x * pitch, in + (line + x * item_bytes));
      }
      column += item_bytes;
    }
  });
}

void write_rows(const Tile& tile, std::byte* out, std::span<const int64_t> rows) {
  with_item_mover(std::ssize(tile.lines) * tile.item_bytes, [&](auto move) {
    const int64_t pitch = tile.pitch;
    const std::byte* from = tile.buffer;
    std::byte* const to = out;
    for (const int64_t row : rows) {
      move(to + row, from);
      from += pitch;
    }
  });
}

// Runs this short end before the processor has noticed them.
void prefetch(const std::byte* base, std::span<const int64_t> offsets, int64_t bytes) {
  if (bytes < kCacheLine) {
    return;
  }
  for (const int64_t offset : offsets) {
    for (int64_t byte = 0; byte < bytes; byte += kCacheLine) {
      __builtin_prefetch(base + (offset + byte));
    }
  }
}

const std::byte* input_end(const CopyPlan& plan, int64_t item_bytes) {
  const std::byte* end = plan.in + item_bytes;
  for (const CopyAxis& axis : std::span(plan.axes).first(plan.rank)) {
    end += std::max<int64_t>(axis.in_stride, 0) * (axis.extent - 1);
  }
  return end;
}

}  // namespace

bool copy_in_tiles(CopyPlan plan, int64_t item_bytes) {
  if (item_bytes > kLargestItem) {
    return false;
  }
  const std::byte* const in_end = input_end(plan, item_bytes);
  const int64_t capacity = kBufferBytes / item_bytes;
  const int64_t side = int64_t{1} << (std::bit_width(static_cast<uint64_t>(capacity)) - 1) / 2;

  Run read(&CopyAxis::in_stride, &CopyAxis::out_stride);
  Run written(&CopyAxis::out_stride, &CopyAxis::in_stride);
  const auto grow = [&](Run& run) { return run.length() < side && run.grow(plan, item_bytes); };
  while (written.length() <= read.length() ? grow(written) || grow(read)
                                           : grow(read) || grow(written)) {
  }
  if (std::min(read.length(), written.length()) < 4 ||
      read.length() * written.length() < kSmallestTile) {
    return false;
  }

  // Where one side is short, the other takes the room that it leaves.
  const auto longest_beside = [&](int64_t other) {
    return std::min(kLongestSide, capacity / round_up(other, kTileGrain) / kTileGrain * kTileGrain);
  };
  const int64_t lines = written.cut(longest_beside(std::min(read.length(), side)));
  read.cut(longest_beside(lines));

  const bool is_large = in_end - plan.in >= kCachedBytes;
  alignas(kCacheLine) std::byte buffer[kBufferBytes];
  const CopyAxis& down = read.outer();
  const CopyAxis& across = written.outer();
  plan.for_each_position([&](const std::byte* in, std::byte* out) {
    for (int64_t y = 0; y < down.extent; y += read.step()) {
      const std::span rows = read.offsets(y);
      for (int64_t x = 0; x < across.extent; x += written.step()) {
        const Tile tile{in + (y * down.in_stride + x * across.in_stride),
                        in_end,
                        written.offsets(x),
                        std::ssize(rows),
                        item_bytes,
                        buffer,
                        round_up(lines, kTileGrain) * item_bytes};
        std::byte* const to = out + (y * down.out_stride + x * across.out_stride);
        if (is_large) {
          prefetch(tile.in, tile.lines, tile.length * item_bytes);
          prefetch(to, rows, std::ssize(tile.lines) * item_bytes);
        }
        if (!transpose_tile(tile)) {
          transpose_items(tile);
        }
        write_rows(tile, to, rows);
      }
    }
  });
  return true;
}

}  // namespace stoker::kernels
