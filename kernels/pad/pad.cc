#include <stoker/kernels/pad/pad.h>

#include <stoker/kernels/copy/strided_copy.h>
#include <stoker/kernels/pad/row_writer.h>

#include <utility>

namespace stoker::kernels {
namespace {

// A thread's share of a large tensor.
constexpr int64_t kPartBytes = int64_t{1} << 20;
// A tile is written a run at a time, so all of it must stay in cache.
constexpr int64_t kTileBytes = 8192;
// A run of fewer items is not worth planning a vectorized copy for.
constexpr int64_t kShortRun = 12;

/// Blocks that are padded alike and written together, to share the work of finding their runs.
struct PadTile {
  int64_t count = 1;
  int64_t in_stride = 0;
  int64_t out_stride = 0;
};

/// A padding with the fewest axes, over items of any size.
class Padder {
 public:
  Padder(const ConstTensorView& in, const Padding& padding, bool bypass_cache)
      : writer_(padding.fill, size_of(in.dtype), bypass_cache),
        mode_(padding.mode),
        item_bytes_(size_of(in.dtype)) {
    MergedPadAxes merged(in.shape, padding);
    // A longer axis stays one, so that threads can share it.
    item_bytes_ *= merged.take_item(kPartBytes / item_bytes_);
    rank_ = merged.rank;
    axes_ = merged.axes;

    int64_t in_stride = item_bytes_;
    int64_t out_stride = item_bytes_;
    for (int axis = rank_ - 1; axis >= 0; --axis) {
      in_strides_[axis] = std::exchange(in_stride, in_stride * axes_[axis].extent);
      out_strides_[axis] = std::exchange(out_stride, out_stride * axes_[axis].padded());
    }
    for (int axis = rank_ - 2; axis >= 0; --axis) {
      const int64_t count = std::min(axes_[axis].extent, kTileBytes / out_strides_[axis]);
      if (count > tile_count_) {
        tile_axis_ = axis;
        tile_count_ = count;
      }
    }
  }

  void run(CpuContext& cpu, const std::byte* in, std::byte* out) const {
    if (axes_[0].padded() * out_strides_[0] < 2 * kPartBytes) {
      write(0, 0, axes_[0].padded(), in, out, {});
      writer_.finish();
      return;
    }
    // A part is a range of one axis, at one position of those outside it.
    int cut = 0;
    int64_t positions = 1;
    for (; out_strides_[cut] > kPartBytes; ++cut) {
      positions *= axes_[cut].padded();
    }
    const int64_t length = kPartBytes / out_strides_[cut];
    const int64_t ranges = (axes_[cut].padded() + length - 1) / length;
    cpu.parallel_for(positions * ranges, [&](CpuContext&, int64_t part) {
      const int64_t first = part % ranges * length;
      write_part(cut, part / ranges, first, std::min(first + length, axes_[cut].padded()), in, out);
      writer_.finish();
    });
  }

 private:
  void write_part(int cut, int64_t position, int64_t first, int64_t last, const std::byte* in,
                  std::byte* out) const {
    out += (position * axes_[cut].padded() + first) * out_strides_[cut];
    for (int axis = cut - 1; axis >= 0; --axis) {
      const int64_t index = position % axes_[axis].padded();
      const int64_t source = axes_[axis].run_at(mode_, index, index + 1).source;
      if (source < 0) {
        writer_.fill({out, 1, 0, (last - first) * out_strides_[cut]});
        return;
      }
      in += source * in_strides_[axis];
      position /= axes_[axis].padded();
    }
    write(cut, first, last, in, out, {});
  }

  /// Writes [first, last) of `axis` in each block of `tile`. `out` is where `first` goes, and `in`
  /// is the start of the axis.
  void write(int axis, int64_t first, int64_t last, const std::byte* in, std::byte* out,
             const PadTile& tile) const {
    if (axis == rank_ - 1) {
      write_rows(first, last, in, out, tile);
      return;
    }
    const int64_t in_stride = in_strides_[axis];
    const int64_t out_stride = out_strides_[axis];
    const int64_t together = axis == tile_axis_ ? tile_count_ : 1;
    for (int64_t position = first; position < last;) {
      const PadRun run = axes_[axis].run_at(mode_, position, last);
      if (run.source < 0) {
        writer_.fill({out, tile.count, tile.out_stride, run.length * out_stride});
      }
      for (int64_t done = 0; run.source >= 0 && done < run.length; done += together) {
        const PadTile inner{std::min(together, run.length - done), run.step * in_stride,
                            out_stride};
        write(axis + 1, 0, axes_[axis + 1].padded(),
              in + (run.source + done * run.step) * in_stride, out + done * out_stride,
              axis == tile_axis_ ? inner : tile);
      }
      position += run.length;
      out += run.length * out_stride;
    }
  }

  /// `write` for the last axis.
  void write_rows(int64_t first, int64_t last, const std::byte* in, std::byte* out,
                  const PadTile& tile) const {
    const auto [count, in_stride, out_stride] = tile;
    const PadAxis& axis = axes_[rank_ - 1];
    const int64_t period = axis.period(mode_);
    for (int64_t position = first; position < last;) {
      const int64_t written = position - first;
      std::byte* to = out + written * item_bytes_;
      if (period > 0 && written >= 2 * period) {
        // A pad much wider than the input doubles what is there, rather than take many short runs.
        const int64_t back = written - written % period;
        const int64_t length = std::min(back, last - position);
        writer_.copy(to - back * item_bytes_, out_stride,
                     {to, count, out_stride, length * item_bytes_});
        position += length;
        continue;
      }
      const PadRun run = axis.run_at(mode_, position, last);
      const OutputRows rows{to, count, out_stride, run.length * item_bytes_};
      if (run.source < 0) {
        writer_.fill(rows);
      } else {
        copy_run(run, in + run.source * item_bytes_, in_stride, rows);
      }
      position += run.length;
    }
  }

  void copy_run(const PadRun& run, const std::byte* in, int64_t in_stride,
                const OutputRows& rows) const {
    if (run.step == 1) {
      writer_.copy(in, in_stride, rows);
    } else if (run.length < kShortRun) {
      for (int64_t item = 0; item < run.length; ++item) {
        writer_.copy(in + item * run.step * item_bytes_, in_stride,
                     {rows.out + item * item_bytes_, rows.count, rows.stride, item_bytes_});
      }
    } else {
      strided_copy(in, {in_stride, run.step * item_bytes_}, rows.out, {rows.stride, item_bytes_},
                   {rows.count, run.length}, item_bytes_);
    }
  }

  RowWriter writer_;
  PadMode mode_;
  int64_t item_bytes_;
  int rank_ = 0;
  int tile_axis_ = -1;
  int64_t tile_count_ = 1;
  std::array<PadAxis, Shape::kCapacity> axes_;
  std::array<int64_t, Shape::kCapacity> in_strides_{};
  std::array<int64_t, Shape::kCapacity> out_strides_{};
};

}  // namespace

void run(CpuContext& cpu, const PadTask& task) {
  const auto& [in, padding, out, bypass_cache] = task;
  if (in.dtype != out.dtype || padding.padded(in.shape) != out.shape) {
    throw InternalError("cannot pad ", in.dtype, " of shape ", in.shape, " to ", out.dtype,
                        " of shape ", out.shape);
  }
  if (out.size() > 0) {
    Padder(in, padding, bypass_cache).run(cpu, in.data, out.data);
  }
}

}  // namespace stoker::kernels
