#include <stoker/kernels/filter/correlate.h>

#include <stoker/kernels/convert/convert.h>
#include <stoker/kernels/filter/bands.h>
#include <stoker/kernels/filter/border.h>
#include <stoker/kernels/filter/weighted_sum.h>

namespace stoker::kernels {
namespace {

/// The outputs that are computed together, from one float copy of all that they read.
struct CorrelationTile {
  explicit CorrelationTile(const CorrelateTask& task)
      : rows(std::min(task.out.extents[1], round_up(std::max<int64_t>(16, 2 * task.window[1]),
                                                    WeightedSum::kBlockRows))),
        pixels(std::min(task.out.extents[2], divide_up<int64_t>(768, task.in.channels))) {
    constexpr int64_t kMostFloats = int64_t{1} << 18;
    while (true) {
      pitch = round_up((pixels + task.window[2] - 1) * task.in.channels, kLineFloats);
      slice = (rows + task.window[1] - 1) * pitch;
      if (slice * task.window[0] <= kMostFloats || rows * pixels == 1) {
        return;
      }
      int64_t& halved = rows > 1 ? rows : pixels;
      halved /= 2;
    }
  }

  int64_t rows;
  int64_t pixels;
  /// The floats in a row and in a slice of the copy.
  int64_t pitch = 0;
  int64_t slice = 0;
};

class BandCorrelator {
 public:
  BandCorrelator(const CorrelateTask& task, const CorrelationTile& tile, Scratchpad& scratchpad)
      : task_(task),
        tile_(tile),
        copy_(scratchpad.allocate<float>(tile.slice * task.window[0]).data()),
        taps_(scratchpad.allocate<FilterTap>(task.window[0] * task.window[2])) {
    const auto [depth, height, width] = task.window;
    float* weights = scratchpad.allocate<float>(depth * height * width).data();
    for (int64_t z = 0; z < depth; ++z) {
      for (int64_t x = 0; x < width; ++x) {
        taps_[z * width + x] = {copy_ + z * tile.slice + x * task.in.channels, weights};
        for (int64_t y = 0; y < height; ++y) {
          *weights++ = task.weights[(z * height + y) * width + x];
        }
      }
    }
  }

  void operator()(const RowBand& band) const {
    const Planes& out = task_.out;
    for (int64_t x = 0; x < out.extents[2]; x += tile_.pixels) {
      const int64_t pixels = std::min(tile_.pixels, out.extents[2] - x);
      copy_tile(band, x - task_.anchor[2], pixels + task_.window[2] - 1);
      compute({taps_, task_.window[1], tile_.pitch, band.rows, pixels * out.channels,
               out.row(band.volume, band.z, band.y) + x * out.channels * size_of(out.dtype),
               out.row_size(), out.dtype, /*rounds_to_even=*/true});
    }
  }

 private:
  int64_t source_of(int axis, int64_t index) const {
    return index_within(index, task_.in.extents[axis], task_.border);
  }

  void copy_tile(const RowBand& band, int64_t left, int64_t pixels) const {
    for (int64_t slice = 0; slice < task_.window[0]; ++slice) {
      const int64_t z = source_of(0, band.z + slice - task_.anchor[0]);
      for (int64_t row = 0; row < band.rows + task_.window[1] - 1; ++row) {
        const int64_t y = source_of(1, band.y + row - task_.anchor[1]);
        float* to = copy_ + slice * tile_.slice + row * tile_.pitch;
        if (z < 0 || y < 0) {
          std::fill_n(to, pixels * task_.in.channels, task_.fill);
        } else {
          copy_row(task_.in.row(band.volume, z, y), left, left + pixels, to);
        }
      }
    }
  }

  /// Converts the pixels from `left` to `right`, of which those at the ends may lie outside the
  /// row.
  void copy_row(const std::byte* row, int64_t left, int64_t right, float* to) const {
    const ConstPlanes& in = task_.in;
    const int64_t channels = in.channels;
    const int64_t pixel_bytes = channels * size_of(in.dtype);
    const int64_t first = std::max<int64_t>(left, 0);
    const int64_t last = std::min(right, in.extents[2]);
    const auto pixel = [&](int64_t x) { return to + (x - left) * channels; };
    to_float(row + first * pixel_bytes, in.dtype, pixel(first), (last - first) * channels);
    for (const auto& [begin, end] : {std::pair(left, first), {last, right}}) {
      for (int64_t x = begin; x < end; ++x) {
        const int64_t source = source_of(2, x);
        if (source >= 0 && (source < first || source >= last)) {
          to_float(row + source * pixel_bytes, in.dtype, pixel(x), channels);
          continue;
        }
        for (int64_t channel = 0; channel < channels; ++channel) {
          pixel(x)[channel] = source < 0 ? task_.fill : pixel(source)[channel];
        }
      }
    }
  }

  const CorrelateTask& task_;
  const CorrelationTile& tile_;
  float* copy_;
  std::span<FilterTap> taps_;
};

}  // namespace

void run(CpuContext& cpu, const CorrelateTask& task) {
  if (task.out.size() == 0) {
    return;
  }
  const CorrelationTile tile(task);
  for_each_band(cpu, task.out, tile.rows,
                [&](Scratchpad& scratchpad) { return BandCorrelator(task, tile, scratchpad); });
}

}  // namespace stoker::kernels
