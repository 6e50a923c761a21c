#include <stoker/kernels/convert/convert.h>
#include <stoker/kernels/warp/line_loops.h>
#include <stoker/kernels/warp/pixel_taps.h>

#include <cstring>

namespace stoker::kernels {
namespace {

/// The output is cut into blocks until a block and its patch are each at most this large.
constexpr double kBlockBytes = 1 << 20;

/// Copying this many bytes into a patch takes about as long as one element does without a patch.
constexpr double kPatchBytesPerElement = 96;

/// Wider pixels gain little from a patch, and would need large lines.
constexpr int64_t kMostPatchChannels = 1024;

std::byte* row_start(const TensorView& out, int64_t z, int64_t y, int64_t x) {
  return out.data + ((z * out.shape[1] + y) * out.shape[2] + x) * out.shape[3] * size_of(out.dtype);
}

/// Nearly every tap of a sparse output misses the cache, and this lets the misses overlap. GCC
/// drops a call of a function that only prefetches, unless it is inlined.
[[gnu::always_inline]] inline void prefetch_row(const WarpMap& map, const WarpSource& source,
                                                int64_t z, int64_t y, const Box& block) {
  for (int64_t x = block.start[2]; x < block.end(2); ++x) {
    const std::byte* first = source.data;
    for (int axis = 0; axis < 3; ++axis) {
      const int64_t index = whole_part(map.position(axis, z, y, x));
      const int64_t last = std::max<int64_t>(source.extents[axis] - 2, 0);
      first += std::clamp<int64_t>(index, 0, last) * source.strides[axis];
    }
    __builtin_prefetch(first);
    if (map.is_linear && source.extents[1] > 1) {
      __builtin_prefetch(first + source.strides[1]);
    }
  }
}

/// For an output that reads few of the pixels that it spans.
template <class Load, class Store>
void warp_each_pixel(const WarpTask& task, const Box& block, const Load& load, const Store& store) {
  const WarpSource source(task);
  const uint64_t fill = task.fill_as_output();
  const int64_t channels = task.out.shape[3];
  const int64_t element_bytes = size_of(task.out.dtype);
  const bool copies = task.copies();
  for (int64_t z = block.start[0]; z < block.end(0); ++z) {
    for (int64_t y = block.start[1]; y < block.end(1); ++y) {
      prefetch_row(task.map, source, z, y, block);
      std::byte* out = row_start(task.out, z, y, block.start[2]);
      for (int64_t x = block.start[2]; x < block.end(2); ++x, out += channels * element_bytes) {
        const PixelTaps taps(task.map, source, z, y, x);
        if (taps.is_outside()) {
          repeat_element(out, fill, element_bytes, channels);
        } else if (copies) {
          std::memcpy(out, taps.nearest(), channels * element_bytes);
        } else {
          for (int64_t channel = 0; channel < channels; ++channel) {
            store(out, channel, taps.value([&](const std::byte* in) { return load(in, channel); }));
          }
        }
      }
    }
  }
}

void warp_without_patch(const WarpTask& task, const Box& block) {
  const DType from = task.in.dtype;
  const DType to = task.out.dtype;
  if (from == DType::UInt8 && to == DType::UInt8) {
    warp_each_pixel(
        task, block,
        [](const std::byte* in, int64_t channel) {
          return static_cast<float>(std::to_integer<uint8_t>(in[channel]));
        },
        [](std::byte* out, int64_t channel, float value) {
          out[channel] = static_cast<std::byte>(static_cast<int>(value + 0x1.fffffep-2F));
        });
    return;
  }
  warp_each_pixel(
      task, block,
      [from](const std::byte* in, int64_t channel) {
        return from == DType::Float32 ? reinterpret_cast<const float*>(in)[channel]
                                      : ConstTensorView{in, from}.get<float>(channel);
      },
      [to](std::byte* out, int64_t channel, float value) {
        if (to == DType::Float32) {
          reinterpret_cast<float*>(out)[channel] = value;
        } else {
          TensorView{out, to}.set(channel, value);
        }
      });
}

/// The pixels [`begin`, `end`) of a line.
struct PixelRange {
  int64_t begin;
  int64_t end;

  /// Keeps those whose first tap along `axis` is from `least` to `most`.
  void restrict_to(const PatchLine& line, int axis, int64_t least, int64_t most) {
    constexpr int64_t kLimit = 2 * WarpMap::kFarthest;
    int64_t low = (std::clamp(least, -kLimit, kLimit) << WarpMap::kFractionBits) - line.start[axis];
    int64_t high =
        (std::clamp(most + 1, -kLimit, kLimit) << WarpMap::kFractionBits) - 1 - line.start[axis];
    int64_t step = line.step[axis];
    if (step < 0) {
      low = -std::exchange(high, -low);
      step = -step;
    }
    if (high < step * (end - 1)) {
      end = high < 0 ? begin : std::max(begin, high / step + 1);
    }
    if (low > step * begin) {
      begin = step == 0 ? end : std::min(end, (low + step - 1) / step);
    }
  }
};

/// Writes the rows of one block from its patch.
class BlockWriter {
 public:
  BlockWriter(const WarpTask& task, const WarpPatch& patch, LineLoops loops, Scratchpad& scratchpad)
      : task_(task),
        patch_(patch),
        loops_(loops),
        buffer_(scratchpad.allocate_bytes(PatchLine::kMaxPixels * patch.pixel_bytes +
                                          WarpPatch::kSlack)),
        fill_(task.fill_as_output()),
        element_bytes_(size_of(task.out.dtype)),
        pixel_bytes_(patch.channels * element_bytes_) {}

  /// `row` may be longer than `PatchLine::kMaxPixels`.
  void write_row(const PatchLine& row, std::byte* out) const {
    PixelRange seen{0, row.pixels};
    if (task_.has_fill) {
      for (int axis = task_.map.is_volume ? 0 : 1; axis < 3; ++axis) {
        const int64_t corner = -patch_.box.start[axis];
        seen.restrict_to(row, axis, corner - (task_.map.is_linear ? 1 : 0),
                         corner + task_.in.shape[axis] - 1);
      }
      fill({0, seen.begin}, out);
      fill({seen.end, row.pixels}, out);
    }
    PixelRange straight{seen.begin, seen.begin};
    if (row.step[0] == 0 && row.step[1] == 0 &&
        row.step[2] == int64_t{1} << WarpMap::kFractionBits) {
      straight = seen;
      straight.restrict_to(row, 2, 0, patch_.last[2]);
    }
    write(loops_.any, row, {seen.begin, straight.begin}, out);
    write(loops_.along_row, row, straight, out);
    write(loops_.any, row, {straight.end, seen.end}, out);
  }

 private:
  void fill(PixelRange range, std::byte* out) const {
    repeat_element(out + range.begin * pixel_bytes_, fill_, element_bytes_,
                   (range.end - range.begin) * patch_.channels);
  }

  void write(LineLoops::Loop loop, const PatchLine& row, PixelRange range, std::byte* out) const {
    for (int64_t first = range.begin; first < range.end; first += PatchLine::kMaxPixels) {
      PatchLine line = row;
      line.pixels = std::min(range.end - first, PatchLine::kMaxPixels);
      for (int axis = 0; axis < 3; ++axis) {
        line.start[axis] += first * row.step[axis];
      }
      loop(patch_, line, buffer_);
      if (patch_.dtype == task_.out.dtype) {
        std::memcpy(out + first * pixel_bytes_, buffer_, line.pixels * pixel_bytes_);
      } else {
        from_float(reinterpret_cast<const float*>(buffer_), out + first * pixel_bytes_,
                   task_.out.dtype, line.pixels * patch_.channels);
      }
    }
  }

  const WarpTask& task_;
  const WarpPatch& patch_;
  LineLoops loops_;
  std::byte* buffer_;
  uint64_t fill_;
  int64_t element_bytes_;
  int64_t pixel_bytes_;
};

void warp_with_patch(const WarpTask& task, const Box& block, WarpPatch& patch, LineLoops loops,
                     Scratchpad& scratchpad) {
  const Scratchpad::Scope scope(scratchpad);
  patch.load(task, scratchpad);
  const BlockWriter writer(task, patch, loops, scratchpad);
  const WarpMap map = task.map.between(block, patch.box);
  for (int64_t z = 0; z < block.shape[0]; ++z) {
    for (int64_t y = 0; y < block.shape[1]; ++y) {
      const PatchLine row = {
          {map.position(0, z, y, 0), map.position(1, z, y, 0), map.position(2, z, y, 0)},
          {map.steps[0][2], map.steps[1][2], map.steps[2][2]},
          block.shape[2]};
      writer.write_row(row,
                       row_start(task.out, block.start[0] + z, block.start[1] + y, block.start[2]));
    }
  }
}

void warp_block(CpuContext& cpu, const WarpTask& task, const Box& block) {
  WarpPatch patch(task, block);
  const auto pixels = static_cast<double>(block.shape.volume());
  const bool is_sparse = patch.channels > kMostPatchChannels ||
                         patch.size_bytes() > kPatchBytesPerElement * pixels * patch.channels;
  const double largest = std::max(is_sparse ? 0 : patch.size_bytes(), pixels * patch.pixel_bytes);
  if (largest > kBlockBytes && pixels > 1) {
    // Rows are kept longer than the other sides, as each has a fixed cost.
    const Shape sides = {block.shape[0] - 1, block.shape[1] - 1, (block.shape[2] + 2) / 4};
    const auto axis = static_cast<int>(std::ranges::max_element(sides) - sides.begin());
    cpu.parallel_for(2, [&](CpuContext& helper, int64_t index) {
      Box half = block;
      const int64_t cut = block.shape[axis] / 2;
      half.start[axis] += index * cut;
      half.shape[axis] = index == 0 ? cut : block.shape[axis] - cut;
      warp_block(helper, task, half);
    });
    return;
  }
  const LineLoops loops = line_loops(patch, task.map);
  if (is_sparse || loops.any == nullptr) {
    warp_without_patch(task, block);
  } else {
    warp_with_patch(task, block, patch, loops, cpu.scratchpad());
  }
}

}  // namespace

uint64_t WarpTask::fill_as_output() const {
  return visit_dtype(out.dtype, [&]<class Out>() {
    const Out element = copies() ? convert<Out>(fill) : convert<Out>(fill_as_float());
    uint64_t bits = 0;
    std::memcpy(&bits, &element, sizeof(Out));
    return bits;
  });
}

void run(CpuContext& cpu, const WarpTask& task) {
  if (task.out.size() == 0) {
    return;
  }
  if (task.in.shape.volume() == 0) {
    repeat_element(task.out.data, task.fill_as_output(), size_of(task.out.dtype), task.out.size());
    return;
  }
  warp_block(cpu, task, Box::whole(task.out.shape.slice(0, 3)));
}

}  // namespace stoker::kernels
