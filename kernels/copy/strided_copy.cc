#include <stoker/kernels/copy/strided_copy.h>

#include <stoker/kernels/copy/shuffle.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace stoker::kernels {
namespace {

// An axis shorter than this costs more in loop overhead than in copying.
constexpr int64_t kShortAxis = 16;

// Copies the columns from `first` on, an item at a time. A `kItemBytes` of zero means any size.
template <int kItemBytes>
void copy_items(const CopyBlock& block, int64_t first) {
  const auto [out, in, item_bytes, rows, columns, channels] = block;
  const auto size = static_cast<size_t>(kItemBytes > 0 ? kItemBytes : item_bytes);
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
          std::memcpy(to + x * columns.out_stride, from + x * columns.in_stride, size);
        }
      }
    }
  }
}

void copy_remaining_columns(const CopyBlock& block, int64_t first) {
  if (first == block.columns.extent) {
    return;
  }
  switch (block.item_bytes) {
    case 1:
      return copy_items<1>(block, first);
    case 2:
      return copy_items<2>(block, first);
    case 3:
      return copy_items<3>(block, first);
    case 4:
      return copy_items<4>(block, first);
    case 6:
      return copy_items<6>(block, first);
    case 8:
      return copy_items<8>(block, first);
    case 12:
      return copy_items<12>(block, first);
    case 16:
      return copy_items<16>(block, first);
    default:
      return copy_items<0>(block, first);
  }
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
    copy_remaining_columns(block, transpose_channels(block));
  } else if (columns.in_stride == 0 && columns.out_stride == block.item_bytes &&
             columns.extent >= kShortAxis) {
    fill_rows(block);
  } else {
    copy_remaining_columns(block, gather_columns(block));
  }
}

// The axis that is densest in the input, if it is denser than `stride`; otherwise -1.
int denser_input_axis(const CopyPlan& plan, int64_t stride) {
  int densest = -1;
  for (int index = 0; index < plan.rank; ++index) {
    const int64_t candidate = std::abs(plan.axes[index].in_stride);
    if (candidate != 0 && candidate < stride) {
      densest = index;
      stride = candidate;
    }
  }
  return densest;
}

// Moves the axes that the inner loops run over from the plan to a block.
CopyBlock take_block(CopyPlan& plan, int64_t element_size) {
  CopyBlock block;
  block.item_bytes = element_size * plan.take_dense_run(element_size, element_size);
  block.columns = plan.take(plan.rank - 1);
  const int64_t length = block.columns.extent;
  const int dense = denser_input_axis(plan, std::abs(block.columns.in_stride));
  const bool fills_vector = length * block.item_bytes >= 16 && dense >= 0;
  if (length < kShortAxis && !fills_vector && plan.rank > 0 &&
      plan.axes[plan.rank - 1].extent > length) {
    block.channels = std::exchange(block.columns, plan.take(plan.rank - 1));
  } else if (dense >= 0) {
    block.channels = plan.take(dense);
    if (block.channels.in_stride < 0) {  // The vector paths read channels upwards.
      const auto [extent, in_stride, out_stride] = block.channels;
      plan.in += (extent - 1) * in_stride;
      plan.out += (extent - 1) * out_stride;
      block.channels = {extent, -in_stride, -out_stride};
    }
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
  CopyBlock block = take_block(plan, element_size);
  plan.for_each_position([&](const std::byte* from, std::byte* to) {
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
