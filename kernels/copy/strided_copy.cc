#include <stoker/kernels/copy/strided_copy.h>

#include <stoker/kernels/copy/item_mover.h>
#include <stoker/kernels/copy/shuffle.h>
#include <stoker/kernels/copy/tiles.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace stoker::kernels {
namespace {

// An axis shorter than this costs more in loop overhead than in copying.
constexpr int64_t kShortAxis = 16;

// Copies the columns from `first` on, an item at a time.
void copy_items(const CopyBlock& block, int64_t first) {
  if (first == block.columns.extent) {
    return;
  }
  with_item_mover(block.item_bytes, [&block, first](auto move) {
    const auto [out, in, item_bytes, rows, columns, channels] = block;
    // Channels revisit the same cache lines, so they take turns on a strip that stays in cache.
    const int64_t strip = channels.extent > 1 ? 128 : columns.extent;
    for (int64_t y = 0; y < rows.extent; ++y) {
      for (int64_t begin = first; begin < columns.extent; begin += strip) {
        const int64_t end = std::min(begin + strip, columns.extent);
        for (int64_t c = 0; c < channels.extent; ++c) {
          const std::byte* from = in + (y * rows.in_stride + c * channels.in_stride);
          std::byte* to = out + (y * rows.out_stride + c * channels.out_stride);
#pragma GCC unroll 4
          for (int64_t x = begin; x < end; ++x) {
            move(to + x * columns.out_stride, from + x * columns.in_stride);
          }
        }
      }
    }
  });
}

// The same for whole rows of one channel that are read backwards.
void copy_reversed_items(const CopyBlock& block) {
  with_item_mover(block.item_bytes, [&block](auto move) {
    const auto [out, in, item_bytes, rows, columns, channels] = block;
    for (int64_t y = 0; y < rows.extent; ++y) {
      const std::byte* from = in + y * rows.in_stride;
      std::byte* to = out + y * rows.out_stride;
      const std::byte* ahead = block.next_row(y);
      for (int64_t x = 0; x < columns.extent; ++x) {
        __builtin_prefetch(ahead - x * columns.in_stride);
        move(to + x * columns.out_stride, from + x * columns.in_stride);
      }
    }
  });
}

void repeat_item(std::byte* out, const std::byte* item, int64_t item_bytes, int64_t count) {
  const auto size = static_cast<size_t>(item_bytes);
  const size_t total = size * static_cast<size_t>(count);
  if (std::all_of(item, item + size, [&](std::byte byte) { return byte == *item; })) {
    std::memset(out, static_cast<int>(*item), total);
    return;
  }
  // Doubling stops while the part that is read again still fits the first-level cache.
  constexpr size_t kLargestSource = 8192;
  std::memcpy(out, item, size);
  size_t source = size;
  for (size_t done = size; done < total;) {
    if (done <= kLargestSource) {
      source = done;
    }
    const size_t bytes = std::min(source, total - done);
    std::memcpy(out + done, out, bytes);
    done += bytes;
  }
}

void fill_rows(const CopyBlock& block) {
  const auto [out, in, item_bytes, rows, columns, channels] = block;
  for (int64_t y = 0; y < rows.extent; ++y) {
    std::byte* row = out + y * rows.out_stride;
    if (y > 0 && rows.in_stride == 0 && columns.extent * item_bytes <= 8192) {
      std::memcpy(row, out, static_cast<size_t>(columns.extent * item_bytes));
    } else {
      repeat_item(row, in + y * rows.in_stride, item_bytes, columns.extent);
    }
  }
}

void copy_block(const CopyBlock& block) {
  const CopyAxis& columns = block.columns;
  if (block.channels.extent > 1) {
    if (!has_few_channels(block) || !transpose_channels(block)) {
      copy_items(block, 0);
    }
  } else if (columns.in_stride == 0 && columns.out_stride == block.item_bytes &&
             columns.extent >= kShortAxis) {
    fill_rows(block);
  } else {
    constexpr std::array<int64_t, 1> kOneItem = {0};
    const int64_t first = gather_columns(block, kOneItem);
    if (first == 0 && columns.in_stride < 0) {
      copy_reversed_items(block);
    } else {
      copy_items(block, first);
    }
  }
}

// Takes short innermost axes as one pixel, whose items are adjacent in the output and are found in
// the input by a table. Returns false, having done nothing, if there are no such axes.
bool copy_pixels(CopyPlan plan, int64_t item_bytes) {
  std::array<int64_t, kShortAxis * kShortAxis> table;
  table[0] = 0;
  int64_t count = 1;
  // A pixel that fills a vector gains nothing from more axes.
  while (plan.rank > 1 && count < kShortAxis) {
    const CopyAxis axis = plan.axes[plan.rank - 1];
    if (axis.extent >= kShortAxis || axis.out_stride != count * item_bytes) {
      break;
    }
    for (int64_t index = count; index < count * axis.extent; ++index) {
      table[index] = table[index - count] + axis.in_stride;
    }
    count *= plan.take(plan.rank - 1).extent;
  }
  if (count == 1) {
    return false;
  }

  const std::span<const int64_t> offsets(table.data(), static_cast<size_t>(count));
  CopyBlock block{.item_bytes = item_bytes};
  block.columns = plan.take(plan.rank - 1);
  block.rows = plan.take(plan.rank - 1);
  plan.for_each_position([&](const std::byte* in, std::byte* out) {
    block.in = in;
    block.out = out;
    const int64_t first = gather_columns(block, offsets);
    with_item_mover(item_bytes, [&block, offsets, first](auto move) {
      const auto [to, from, size, rows, columns, channels] = block;
      for (int64_t y = 0; y < rows.extent; ++y) {
        for (int64_t x = first; x < columns.extent; ++x) {
          const std::byte* pixel = from + (y * rows.in_stride + x * columns.in_stride);
          std::byte* next = to + (y * rows.out_stride + x * columns.out_stride);
#pragma GCC unroll 4
          for (const int64_t offset : offsets) {
            move(next, pixel + offset);
            next += size;
          }
        }
      }
    });
  });
  return true;
}

// Moves the axes that the inner loops run over from the plan to a block.
CopyBlock take_block(CopyPlan& plan, int64_t item_bytes) {
  CopyBlock block{.item_bytes = item_bytes};
  block.columns = plan.take(plan.rank - 1);
  const int64_t length = block.columns.extent;
  const int dense = plan.denser_input_axis(std::abs(block.columns.in_stride));
  const bool fills_vector = length * block.item_bytes >= 16 && dense >= 0;
  if (length < kShortAxis && !fills_vector && plan.rank > 0 &&
      plan.axes[plan.rank - 1].extent > length) {
    block.channels = std::exchange(block.columns, plan.take(plan.rank - 1));
  } else if (dense >= 0) {
    if (plan.axes[dense].in_stride < 0) {  // The vector paths read channels upwards.
      plan.reverse(dense);
    }
    block.channels = plan.take(dense);
  }
  block.rows = plan.take(plan.rank - 1);
  return block;
}

}  // namespace

void strided_copy(const std::byte* in, const Strides& in_strides, std::byte* out,
                  const Strides& out_strides, const Shape& shape, int64_t element_size) {
  if (shape.volume() == 0) {
    return;
  }
  CopyPlan plan(in, in_strides, out, out_strides, shape);
  const int64_t item_bytes = element_size * plan.take_dense_run(element_size, element_size);
  if (plan.rank == 0) {
    std::memcpy(plan.out, plan.in, static_cast<size_t>(item_bytes));
    return;
  }
  CopyPlan outer = plan;
  CopyBlock block = take_block(outer, item_bytes);
  if (!has_few_channels(block) &&
      (copy_in_tiles(plan, item_bytes) || copy_pixels(plan, item_bytes))) {
    return;
  }
  outer.for_each_position([&](const std::byte* from, std::byte* to) {
    block.in = from;
    block.out = to;
    copy_block(block);
  });
}

void copy(const StridedView& in, const MutableStridedView& out) {
  if (in.dtype != out.dtype || in.shape != out.shape) {
    throw InternalError("cannot copy ", in.dtype, " of shape ", in.shape, " to ", out.dtype,
                        " of shape ", out.shape);
  }
  strided_copy(in.data, in.strides, out.data, out.strides, in.shape, size_of(in.dtype));
}

}  // namespace stoker::kernels
