#include <stoker/kernels/resample/resample.h>
#include <stoker/operators/image/image_layout.h>
#include <stoker/operators/image/resize_filter_arguments.h>

#include <cmath>

namespace stoker::operators {

ResizedAxes::ResizedAxes(const TensorSpec& in)
    : layout(image_layout_of(in, {"HW", "HWC", "FHWC", "FDHWC"})) {
  const std::string_view resized = layout.contains('D') ? "DHW" : "HW";
  const size_t found = layout.names().find(resized);
  require(found != std::string_view::npos, "cannot resize the layout ", layout,
          "; it must have the axes HW or DHW, together and in that order");
  first = static_cast<int>(found);
  count = static_cast<int>(resized.size());
}

void ResizeFilterArguments::check_output_size(const Shape& shape) {
  double elements = 1;
  for (const int64_t extent : shape) {
    elements *= extent == kUnknownExtent ? 1 : static_cast<double>(extent);
  }
  require(elements <= kMaxOutputElements, "the output would have shape ", shape,
          ", and the limit is ", kMaxOutputElements, " elements; ask for a smaller size");
}

kernels::ResampleAxis ResizeFilterArguments::resampled_axis(Sample& sample, int64_t in_extent,
                                                            const ResizeWindow& window,
                                                            int index) const {
  const int64_t extent = window.extents[index];
  const float start = window.start[index];
  const float end = window.end[index];
  const PerSample<Interp>& specific =
      static_cast<float>(extent) < std::abs(end - start) ? min_filter : mag_filter;
  return {in_extent, extent, start, end, (specific.given() ? specific : interp_type)(sample),
          antialias};
}

TensorSpec ResizeFilterArguments::resized_spec(const TensorSpec& in, const Shape& extents) const {
  const ResizedAxes axes(in);
  TensorSpec out = {dtype.value_or(in.dtype), in.shape, axes.layout};
  kernels::check_resample_dtypes(in.dtype, out.dtype);
  std::ranges::copy(extents, out.shape.begin() + axes.first);
  check_output_size(out.shape);
  return out;
}

void ResizeFilterArguments::output_resized(Sample& sample, const ResizedAxes& axes,
                                           const ResizeWindow& window) const {
  const Shape& in_shape = sample.input_shape(0);
  Shape out_shape = in_shape;
  std::array<kernels::ResampleAxis, kernels::Resampling::kMaxAxes> plan;
  for (int i = 0; i < axes.count; ++i) {
    plan[i] = resampled_axis(sample, in_shape[axes.first + i], window, i);
    out_shape[axes.first + i] = window.extents[i];
  }
  check_output_size(out_shape);

  const kernels::Resampling resampling(in_shape, axes.first, std::span(plan).first(axes.count));
  sample.output_by_region(0, out_shape, [resampling](Sample& at, const Box& box, TensorView out) {
    const StridedView in = at.input_region(0, resampling.input_box(box));
    at.submit(kernels::ResampleTask{&resampling, box, in, out});
  });
}

}  // namespace stoker::operators
