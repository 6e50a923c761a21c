// Elements are put in output order first, a cache-sized tile at a time and still in the input's
// dtype, which is usually the narrower. What remains is arithmetic on adjacent elements.

#include <stoker/kernels/crop_normalize/crop_normalize.h>

#include <stoker/kernels/copy/copy_plan.h>
#include <stoker/kernels/copy/fill.h>
#include <stoker/kernels/copy/strided_copy.h>
#include <stoker/kernels/crop_normalize/normalize_run.h>
#include <stoker/kernels/crop_normalize/rgb_planes.h>

#include <algorithm>
#include <numeric>

namespace stoker::kernels {
namespace {

constexpr int64_t kTileBytes = 16384;
// Rows that are dense in the input are read in place if they have this many elements.
constexpr int64_t kLongRow = 64;

// Normalizes views whose innermost axis is dense.
class RowNormalizer {
 public:
  RowNormalizer(Scratchpad& scratchpad, const CropNormalizeTask& task,
                std::span<const ChannelNormalization> channels)
      : channels_(channels),
        channel_axis_(task.channel_axis),
        how_{.in_dtype = task.in.dtype,
             .out_dtype = task.out.dtype,
             .bypass_cache = task.bypass_cache} {
    if (channel_axis_ == task.out.shape.rank() - 1 && channels.size() > 1) {
      repeat_channels(scratchpad);
    }
  }

  void operator()(StridedView in, MutableStridedView out) const {
    if (how_.channels > 1) {
      normalize_runs(how_, CopyPlan(in.data, in.strides, out.data, out.strides, in.shape));
      return;
    }
    in.shape[channel_axis_] = 1;
    CopyPlan plane(in.data, in.strides, out.data, out.strides, in.shape);
    RunNormalization how = how_;
    for (int64_t index = 0; index < std::ssize(channels_); ++index) {
      how.mean = &channels_[index].mean;
      how.factor = &channels_[index].factor;
      how.offset = &channels_[index].offset;
      plane.in = in.data + index * in.strides[channel_axis_];
      plane.out = out.data + index * out.strides[channel_axis_];
      normalize_runs(how, plane);
    }
  }

 private:
  static void normalize_runs(const RunNormalization& how, CopyPlan plan) {
    const int64_t run = plan.take_dense_run(size_of(how.in_dtype), size_of(how.out_dtype));
    plan.for_each_position(
        [&](const std::byte* in, std::byte* out) { normalize_run(how, in, out, run); });
  }

  void repeat_channels(Scratchpad& scratchpad) {
    how_.channels = std::ssize(channels_);
    how_.period = std::lcm(how_.channels, RunNormalization::kOverhang);
    const auto repeat = [&](float ChannelNormalization::* coefficient) {
      const auto values = scratchpad.allocate<float>(how_.period + RunNormalization::kOverhang);
      size_t channel = 0;
      for (float& value : values) {
        value = channels_[channel].*coefficient;
        channel = channel + 1 == channels_.size() ? 0 : channel + 1;
      }
      return values.data();
    };
    how_.mean = repeat(&ChannelNormalization::mean);
    how_.factor = repeat(&ChannelNormalization::factor);
    how_.offset = repeat(&ChannelNormalization::offset);
  }

  std::span<const ChannelNormalization> channels_;
  int channel_axis_;
  RunNormalization how_;
};

// All channels, so that the input is read once, and as much of the innermost axes as fits.
Shape choose_tile(const Shape& shape, int channel_axis, int64_t element_size) {
  Shape tile = shape;
  int64_t room = std::max<int64_t>(kTileBytes / element_size / shape[channel_axis], 256);
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    if (axis != channel_axis) {
      tile[axis] = std::min(shape[axis], room);
      room /= tile[axis];
    }
  }
  return tile;
}

void for_each_tile(const Shape& shape, const Shape& tile, FunctionRef<void(const Box&)> visit) {
  Box box{Coordinates::filled(shape.rank(), 0), tile};
  for (int axis = 0; axis >= 0;) {
    visit(box);
    for (axis = shape.rank() - 1; axis >= 0; --axis) {
      box.start[axis] = box.end(axis) < shape[axis] ? box.end(axis) : 0;
      box.shape[axis] = std::min(tile[axis], shape[axis] - box.start[axis]);
      if (box.start[axis] > 0) {
        break;
      }
    }
  }
}

// `out` may have more channels than `in` if they come last. The extra ones read as zero.
void normalize_tiles(Scratchpad& scratchpad, const RowNormalizer& normalize, const StridedView& in,
                     const MutableStridedView& out, int channel_axis) {
  const Shape tile = choose_tile(out.shape, channel_axis, size_of(in.dtype));
  std::byte* const ordered = scratchpad.tensor(in.dtype, tile).data;

  // Adding channels to pixels is vectorized only by way of planes.
  const bool adds_channels = out.shape[channel_axis] > in.shape[channel_axis];
  TensorView planes;
  if (adds_channels) {
    planes = scratchpad.tensor(in.dtype, tile);
    std::ranges::fill(planes.bytes(), std::byte{0});
  }

  for_each_tile(out.shape, tile, [&](const Box& box) {
    const TensorView packed{ordered, in.dtype, box.shape};
    if (adds_channels) {
      Strides strides = dense_strides(box.shape.slice(0, channel_axis), size_of(in.dtype));
      strides.push_back(planes.size_bytes() / tile[channel_axis]);
      Box present = box;
      present.shape[channel_axis] = in.shape[channel_axis];
      copy(in.crop(present), {planes.data, in.dtype, present.shape, strides});
      copy({planes.data, in.dtype, box.shape, strides}, packed);
    } else {
      copy(in.crop(box), packed);
    }
    normalize(packed, out.crop(box));
  });
}

bool has_long_rows(const StridedView& in, const MutableStridedView& out) {
  return in.shape == out.shape &&
         CopyPlan(in.data, in.strides, out.data, out.strides, in.shape)
                 .take_dense_run(size_of(in.dtype), size_of(out.dtype)) >= kLongRow;
}

void fill_margins(CpuContext& cpu, const CropNormalizeTask& task, const Box& kept) {
  const TensorView values = cpu.scratchpad().tensor(task.out.dtype, {std::ssize(task.channels)});
  for (int64_t index = 0; index < values.shape[0]; ++index) {
    values.set(index, task.channels[index].fill);
  }
  run(cpu, FillTask{task.out, kept, values, task.channel_axis});
}

// Returns the part of the output that it wrote.
Box normalize_input(Scratchpad& scratchpad, const CropNormalizeTask& task) {
  const int axis = task.channel_axis;
  Box written{task.start, task.in.shape};
  MutableStridedView out = MutableStridedView(task.out).crop(written);
  if (written.shape.volume() == 0 || try_normalize_rgb_to_planes(task, out)) {
    return written;
  }

  auto channels = task.channels.subspan(written.start[axis], written.shape[axis]);
  if (axis == out.shape.rank() - 1 && written.start[axis] == 0 &&
      channels.size() < task.channels.size()) {
    // Channels that pad a pixel are written along with it, not in a second pass.
    const auto padded = scratchpad.allocate<ChannelNormalization>(std::ssize(task.channels));
    for (size_t index = 0; index < padded.size(); ++index) {
      const ChannelNormalization constant{.factor = -0.0F, .offset = task.channels[index].fill};
      padded[index] = index < channels.size() ? channels[index] : constant;
    }
    channels = padded;
    written.shape[axis] = out.shape[axis] = std::ssize(padded);
  }

  const RowNormalizer normalize(scratchpad, task, channels);
  if (has_long_rows(task.in, out)) {
    normalize(task.in, out);
  } else {
    normalize_tiles(scratchpad, normalize, task.in, out, axis);
  }
  return written;
}

}  // namespace

void run(CpuContext& cpu, const CropNormalizeTask& task) {
  if (task.out.size() == 0) {
    return;
  }
  const Scratchpad::Scope scope(cpu.scratchpad());
  const Box written = normalize_input(cpu.scratchpad(), task);
  if (task.bypass_cache) {
    finish_bypassing_cache();
  }
  if (written.shape != task.out.shape) {
    fill_margins(cpu, task, written);
  }
}

}  // namespace stoker::kernels
