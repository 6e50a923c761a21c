#include <stoker/operators/image/padded_crop_arguments.h>

#include <stoker/kernels/copy/fill.h>
#include <stoker/operators/image/image_layout.h>

#include <cmath>

namespace stoker::operators {
namespace {

void check_fits(const Shape& window, const Shape& image, const Layout& layout) {
  for (int axis = 0; axis < image.rank(); ++axis) {
    require(image[axis] == kUnknownExtent || window[axis] <= image[axis], "a window of ",
            window[axis], " along axis ", layout[axis], " does not fit in the input's ",
            image[axis],
            "; crop less, or set 'out_of_bounds_policy' to \"pad\" or \"trim_to_shape\"");
  }
}

}  // namespace

std::span<const EnumName> enum_names(OutOfBoundsPolicy /*unused*/) {
  static constexpr EnumName kNames[] = {{OutOfBoundsPolicy::Error, "error"},
                                        {OutOfBoundsPolicy::Pad, "pad"},
                                        {OutOfBoundsPolicy::TrimToShape, "trim_to_shape"}};
  return kNames;
}

Overlap::Overlap(const Box& window, const Shape& image) : in_image(window), in_window(window) {
  for (int axis = 0; axis < image.rank(); ++axis) {
    const int64_t begin = std::clamp<int64_t>(window.start[axis], 0, image[axis]);
    const int64_t end = std::clamp<int64_t>(window.end(axis), 0, image[axis]);
    in_image.start[axis] = begin;
    in_window.start[axis] = std::clamp<int64_t>(-window.start[axis], 0, window.shape[axis]);
    in_image.shape[axis] = in_window.shape[axis] = end - begin;
  }
}

void check_fill_value(double value, DType dtype) {
  const double stored =
      visit_dtype(dtype, [&]<class T>() { return convert<double>(convert<T>(value)); });
  // From 2^53 on, the number may have been rounded on its way here.
  const bool fits = is_floating(dtype) ? std::isfinite(stored) == std::isfinite(value)
                                       : stored == value && std::abs(value) < 0x1p53;
  require(fits, "'fill_values' has ", value, ", which cannot be written exactly as ", dtype,
          "; choose another value or 'dtype'");
}

void copy_window(Sample& sample, const Coordinates& origin, const Box& part,
                 std::span<const double> fill, int channel_axis, const TensorView& out) {
  Box window = part;
  std::ranges::transform(part.start, origin, window.start.begin(), std::plus());
  const Overlap overlap(window, sample.input_shape(0));
  if (overlap.in_image.shape.volume() > 0) {
    sample.submit(kernels::CopyTask{sample.input_region(0, overlap.in_image),
                                    MutableStridedView(out).crop(overlap.in_window)});
  }
  if (overlap.in_window.shape == out.shape) {
    return;
  }
  const bool is_per_channel = fill.size() > 1;
  const TensorView values =
      sample.cpu().scratchpad().tensor(out.dtype, {is_per_channel ? out.shape[channel_axis] : 1});
  for (int64_t index = 0; index < values.size(); ++index) {
    values.set(index,
               fill.empty() ? 0 : fill[is_per_channel ? part.start[channel_axis] + index : 0]);
  }
  sample.submit(kernels::FillTask{out, overlap.in_window, sample.to_device(values), channel_axis});
}

Layout PaddedCropArguments::input_layout(const TensorSpec& in) const {
  return image_layout_of(in, {"HW", crops_depth() ? "DHW" : "HWC", "DHWC", "FDHWC"});
}

TensorSpec PaddedCropArguments::infer_window(const TensorSpec& in, DType dtype) const {
  const Layout layout = input_layout(in);
  Shape extents = crop_extents(in.shape, layout);
  switch (out_of_bounds_policy) {
    case OutOfBoundsPolicy::Error:
      check_fits(extents, in.shape, layout);
      break;
    case OutOfBoundsPolicy::Pad:
      for (const double value : fill_values) {
        check_fill_value(value, dtype);
      }
      break;
    case OutOfBoundsPolicy::TrimToShape:
      static_assert(kUnknownExtent < 0, "the lesser of two extents is unknown if either is");
      std::ranges::transform(extents, in.shape, extents.begin(), std::ranges::min);
      break;
  }
  return {dtype, extents, layout};
}

Box PaddedCropArguments::window(Sample& sample, const Layout& layout) const {
  const Shape& shape = sample.input_shape(0);
  const Box box = crop_window(sample, shape, layout);
  if (out_of_bounds_policy == OutOfBoundsPolicy::Error) {
    check_fits(box.shape, shape, layout);
  }
  return out_of_bounds_policy == OutOfBoundsPolicy::TrimToShape ? Overlap(box, shape).in_image
                                                                : box;
}

void PaddedCropArguments::check_fill_count(int64_t channels, int64_t padded_channels) const {
  const int64_t count = std::ssize(fill_values);
  require(out_of_bounds_policy != OutOfBoundsPolicy::Pad || channels == kUnknownExtent ||
              count <= 1 || count == channels || count == padded_channels,
          "'fill_values' has ", count, " values, but the input's number of channels is ", channels,
          "; give one value, or one per channel");
}

double PaddedCropArguments::fill_value(int64_t channel) const {
  const auto index = static_cast<size_t>(fill_values.size() == 1 ? 0 : channel);
  const bool is_given =
      out_of_bounds_policy == OutOfBoundsPolicy::Pad && index < fill_values.size();
  return is_given ? fill_values[index] : 0;
}

}  // namespace stoker::operators
