#include <stoker/kernels/crop_normalize/crop_normalize.h>
#include <stoker/operators/define.h>
#include <stoker/operators/image/padded_crop_arguments.h>

#include <bit>
#include <cmath>

namespace stoker::operators {
namespace {

using kernels::ChannelNormalization;

// A batch of samples smaller than this may well stay in cache until it is used.
constexpr int64_t kLargeSampleBytes = 65536;

// One entry per axis of `from`, in the order of `to`.
Shape reordered(const Shape& entries, const Layout& from, const Layout& to) {
  Shape result = entries;
  for (int axis = 0; axis < to.size(); ++axis) {
    result[axis] = entries[from.find(to[axis])];
  }
  return result;
}

int64_t channel_count(const Shape& shape, const Layout& layout) {
  return layout.contains('C') ? shape[layout.find('C')] : 1;
}

void check_statistics(std::span<const float> mean, std::span<const float> deviation) {
  const auto is_finite = [](float value) { return std::isfinite(value); };
  const auto is_divisor = [](float value) { return std::isnormal(value); };
  require(!mean.empty() && std::ranges::all_of(mean, is_finite),
          "'mean' must be one or more finite numbers, but is ", mean);
  require(!deviation.empty() && std::ranges::all_of(deviation, is_divisor),
          "'std' must be one or more finite numbers other than 0, but is ", deviation);
}

// What one sample's output is made from, whichever part of it is asked for.
struct Plan {
  Layout in_layout;
  Layout out_layout;
  Box window;  // In the input's order of axes. It includes the channels that are added.
  bool mirror;
  std::span<const ChannelNormalization> channels;

  kernels::CropNormalizeTask task(Sample& sample, const Box& box, const TensorView& out) const {
    Box part{reordered(box.start, out_layout, in_layout),
             reordered(box.shape, out_layout, in_layout)};
    const int x = in_layout.find('W');
    if (mirror) {
      part.start[x] = window.shape[x] - part.end(x);
    }
    std::ranges::transform(part.start, window.start, part.start.begin(), std::plus());

    auto [source, target] = Overlap(part, sample.input_shape(0));
    StridedView in(nullptr, sample.input_spec(0).dtype, source.shape, source.shape);
    if (source.shape.volume() > 0) {
      in = sample.input_region(0, source);
    }
    if (mirror) {
      in = in.flip(x);
      target.start[x] = part.shape[x] - target.end(x);
    }
    in.shape = reordered(in.shape, in_layout, out_layout);
    in.strides = reordered(in.strides, in_layout, out_layout);

    kernels::CropNormalizeTask task{in, out, reordered(target.start, in_layout, out_layout),
                                    out_layout.find('C'), channels};
    if (task.channel_axis >= 0) {
      task.channels = channels.subspan(box.start[task.channel_axis], box.shape[task.channel_axis]);
    } else {
      task.channel_axis = 0;
      task.in.shape.insert(0, 1);
      task.in.strides.insert(0, 0);
      task.out.shape.insert(0, 1);
      task.start.insert(0, 0);
    }
    return task;
  }
};

}  // namespace

struct CropMirrorNormalize : PaddedCropArguments {
  PerSample<bool> mirror = false;
  PerSample<std::vector<float>> mean = std::vector{0.0F};
  PerSample<std::vector<float>> deviation = std::vector{1.0F};
  float scale = 1;
  float shift = 0;
  DType dtype = DType::Float32;
  Layout output_layout = "CHW";
  bool pad_output = false;

  static void describe(Schema<CropMirrorNormalize>& schema) {
    using Self = CropMirrorNormalize;
    schema
        .doc(
            "Crops, mirrors, normalizes and reorders the axes in one pass. Each element becomes "
            "`scale * (element - mean) / std + shift`, computed in float32.")
        .gpu()
        .moves_axes()
        .input("images", "Any layout with the axes H and W. Without one, channels come last.");
    PaddedCropArguments::describe(schema);
    schema.arg("mirror", &Self::mirror, "Swap the window's left and right.")
        .arg("mean", &Self::mean, "What to subtract: one value, or one per channel.")
        .arg("std", &Self::deviation, "What to divide by: one value, or one per channel.")
        .arg("scale", &Self::scale, "Multiplies the normalized values.")
        .arg("shift", &Self::shift, "Is added last.")
        .arg("dtype", &Self::dtype,
             "float32, or a dtype of 8 or 16 bits. Integers are rounded and saturated.")
        .alias("output_dtype", "dtype")
        .arg("output_layout", &Self::output_layout,
             "The input's axes in any order. An empty layout keeps their order.")
        .arg("pad_output", &Self::pad_output,
             "Add channels up to a power of two. They hold 0, or with the \"pad\" policy, "
             "`fill_values`.");
  }

  void validate() const {
    CropArguments::validate();
    check_statistics(mean.constant(), deviation.constant());
    require(std::isfinite(scale) && std::isfinite(shift),
            "'scale' and 'shift' must be finite, but are ", scale, " and ", shift);
    require(dtype == DType::Float32 || (size_of(dtype) <= 2 && dtype != DType::Bool),
            "'dtype' must be float32, or a number of 8 or 16 bits, but is ", dtype);
  }

  TensorSpec infer(const TensorSpec& in) const {
    auto [out_dtype, shape, layout] = infer_window(in, dtype);
    const Layout order = output_layout.empty() ? layout : output_layout;
    require(std::ranges::is_permutation(order.names(), layout.names()), "'output_layout' is ",
            order, ", but must have the same axes as the input's ", layout,
            "; give those in the order you want, or \"\" to keep it");
    const int64_t channels = channel_count(shape, layout);
    if (channels != kUnknownExtent) {
      check_counts(mean.constant(), deviation.constant(), channels);
      add_channels(shape, layout);
    }
    return {out_dtype, reordered(shape, layout, order), order};
  }

  void run(Sample& sample) const {
    const Plan plan = make_plan(sample);
    const Shape shape = reordered(plan.window.shape, plan.in_layout, plan.out_layout);
    sample.output_by_region(0, shape, [plan](Sample& self, const Box& box, TensorView out) {
      kernels::CropNormalizeTask task = plan.task(self, box, out);
      task.bypass_cache = self.output_is_kept(0) && out.size_bytes() >= kLargeSampleBytes;
      self.submit(task);
    });
  }

 private:
  int64_t padded(int64_t channels) const {
    const bool is_padded = pad_output && channels > 0;
    return is_padded ? static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(channels)))
                     : channels;
  }

  void add_channels(Shape& shape, const Layout& layout) const {
    if (const int axis = layout.find('C'); axis >= 0) {
      shape[axis] = padded(shape[axis]);
    }
  }

  void check_counts(std::span<const float> means, std::span<const float> deviations,
                    int64_t channels) const {
    for (const auto& [name, count] :
         {std::pair{"mean", std::ssize(means)}, std::pair{"std", std::ssize(deviations)}}) {
      require(count == 1 || count == channels || count == padded(channels), "'", name, "' has ",
              count, " values, but the input's number of channels is ", channels,
              "; give one value, or one per channel");
    }
    check_fill_count(channels, padded(channels));
  }

  ChannelNormalization normalization(float center, float spread) const {
    const float factor = scale / spread;
    require(std::isfinite(factor), "'scale' over 'std' is too large for float32: ", scale, " / ",
            spread);
    // Taking the shift into the mean saves an addition, and rounds as DALI does.
    const auto shifted = static_cast<float>(center - double{shift} * spread / scale);
    if (std::isfinite(shifted)) {
      return {.mean = shifted, .factor = factor};
    }
    return {.mean = center, .factor = factor, .offset = shift};
  }

  Plan make_plan(Sample& sample) const {
    const Layout layout = input_layout(sample.input_spec(0));
    Box box = window(sample, layout);
    const int64_t count = channel_count(box.shape, layout);
    add_channels(box.shape, layout);

    const std::span<const float> means = mean(sample);
    const std::span<const float> deviations = deviation(sample);
    check_statistics(means, deviations);
    check_counts(means, deviations, count);
    const auto channels = sample.storage().allocate<ChannelNormalization>(padded(count));
    for (int64_t index = 0; index < std::ssize(channels); ++index) {
      channels[index] = index < count ? normalization(means[index % means.size()],
                                                      deviations[index % deviations.size()])
                                      : ChannelNormalization{};
      channels[index].fill = static_cast<float>(fill_value(index));
    }
    return {layout, sample.output_spec(0).layout, box, mirror(sample), channels};
  }
};

template OperatorSchema schema_of<CropMirrorNormalize>(std::string_view);

}  // namespace stoker::operators
