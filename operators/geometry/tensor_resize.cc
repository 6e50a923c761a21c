#include <stoker/kernels/resample/resample.h>
#include <stoker/operators/define.h>
#include <stoker/operators/image/resize_filter_arguments.h>
#include <stoker/operators/tensor/axis_arguments.h>

#include <cmath>

namespace stoker::operators {

struct TensorResize : AxisArguments, ResizeFilterArguments {
  using List = PerSample<std::vector<float>>;

  List sizes;
  List scales;
  SizeRounding size_rounding = SizeRounding::Round;
  ResizeMode mode = ResizeMode::Default;
  std::vector<float> max_size;
  bool subpixel_scale = true;
  List alignment = std::vector{0.5F};
  List roi_start;
  List roi_end;
  bool roi_relative = false;

  static void describe(Schema<TensorResize>& schema) {
    using Self = TensorResize;
    schema
        .doc(
            "Resizes a tensor as `resize` does an image, whatever its layout. The axes that change "
            "must lie within three neighbouring ones. Lists have a value for each of `axes`, or "
            "one for all.")
        .gpu()
        .input("data", "uint8, int16, uint16, float16, bfloat16 or float32.")
        .arg("sizes", &Self::sizes,
             "The output's extents. Zero leaves one to `mode`, and a negative one flips its axis.")
        .arg("scales", &Self::scales, "Instead of `sizes`, their ratios to the input's extents.")
        .arg("size_rounding", &Self::size_rounding, "How a size becomes whole. It is at least 1.");
    describe_axes(schema, "The axes to resize; by default all. The others never change.");
    schema.arg("mode", &Self::mode, "As in `resize`.")
        .arg("max_size", &Self::max_size, "As in `resize`.")
        .arg("subpixel_scale", &Self::subpixel_scale,
             "When a size has to be rounded, keep the exact scale and adjust the region.")
        .arg("alignment", &Self::alignment,
             "The point that then stays in place, from 0 at the region's start to 1 at its end.")
        .arg("roi_start", &Self::roi_start, "Where the region to resize starts.")
        .arg("roi_end", &Self::roi_end, "Where it ends. An end before the start flips that axis.")
        .arg("roi_relative", &Self::roi_relative,
             "Whether the region is in fractions of the input's extents.");
    ResizeFilterArguments::describe(schema);
  }

  void validate() const {
    validate_axes();
    require(sizes.given() != scales.given(), "give exactly one of 'sizes' and 'scales'");
    require(sizes.given() || mode == ResizeMode::Default || mode == ResizeMode::Stretch,
            "the mode ", mode, " fits the input to a size; give 'sizes', not 'scales'");
    require(roi_start.given() == roi_end.given(),
            "'roi_start' and 'roi_end' must be given together");
  }

  TensorSpec infer(const TensorSpec& in) const {
    require(in.rank() > 0, "the input is a scalar, which has no axis to resize");
    TensorSpec out = {dtype.value_or(in.dtype), in.shape, in.layout};
    kernels::check_resample_dtypes(in.dtype, out.dtype);
    const Shape chosen = find_axes(in.rank(), in.layout);
    const ResizeRequest request = request_for(nullptr, Shape::filled(chosen.rank(), 0));
    for (int index = 0; index < chosen.rank(); ++index) {
      out.shape[chosen[index]] = fixed_extent(request, index);
    }
    return out;
  }

  void run(Sample& sample) const {
    const Shape& in_shape = sample.input_shape(0);
    const Shape chosen = find_axes(in_shape.rank(), sample.input_spec(0).layout);
    Shape extents;
    for (const int64_t axis : chosen) {
      extents.push_back(in_shape[axis]);
    }
    const ResizeWindow window = resolve(request_for(&sample, extents), extents);

    // The kernel takes two axes or three, so a list is resized as a single row.
    const int added = in_shape.rank() == 1 ? 1 : 0;
    const Shape shape = added == 1 ? Shape{1, in_shape[0]} : in_shape;
    std::array<kernels::ResampleAxis, kMaxRank> plan;
    for (int axis = 0; axis < shape.rank(); ++axis) {
      plan[axis] = {shape[axis], shape[axis], 0, static_cast<float>(shape[axis]), Interp::Nearest};
    }
    int first = shape.rank();
    int last = 0;
    for (int index = 0; index < chosen.rank(); ++index) {
      const int axis = static_cast<int>(chosen[index]) + added;
      if (window.extents[index] != shape[axis] || window.start[index] != 0 ||
          window.end[index] != plan[axis].end) {
        plan[axis] = resampled_axis(sample, shape[axis], window, index);
        first = std::min(first, axis);
        last = std::max(last, axis);
      }
    }
    last = std::max(last, 1);
    first = std::min(first, last - 1);
    require(last - first < kernels::Resampling::kMaxAxes, "axes ", first, " and ", last,
            " would both change, but those that do must lie within three neighbouring ones; resize "
            "in two steps");
    const kernels::Resampling resampling(shape, first,
                                         std::span(plan).subspan(first, last - first + 1));
    const Shape out_shape = resampling.output_shape().slice(added, shape.rank());
    check_output_size(out_shape);
    sample.output_by_region(
        0, out_shape, [resampling, added](Sample& at, Box box, const TensorView& out) {
          box = added == 1 ? Box{{0, box.start[0]}, {1, box.shape[0]}} : box;
          const Box read = resampling.input_box(box);
          const int rank = read.shape.rank();
          StridedView in =
              at.input_region(0, {read.start.slice(added, rank), read.shape.slice(added, rank)});
          if (added == 1) {
            in = ConstTensorView{in.data, in.dtype, read.shape};
          }
          at.submit(kernels::ResampleTask{&resampling, box, in, {out.data, out.dtype, box.shape}});
        });
  }

 private:
  static PerAxis per_axis(std::string_view name, std::span<const float> values, int count) {
    require(values.size() == 1 || std::ssize(values) == count, "'", name,
            "' must have one value, or one for each of ", count, " axes, but is ", values,
            "; choose the axes with 'axes'");
    PerAxis result{};
    for (int index = 0; index < count; ++index) {
      result[index] = values[values.size() == 1 ? 0 : index];
      require(std::isfinite(result[index]), "'", name, "' must be finite, but is ", values);
    }
    return result;
  }

  /// Without a sample, arguments that depend on one read as zeros.
  ResizeRequest request_for(Sample* sample, const Shape& extents) const {
    const int count = extents.rank();
    const auto read = [&](std::string_view name, const List& argument, bool is_relative) {
      if (sample == nullptr && !argument.is_constant()) {
        return PerAxis{};
      }
      PerAxis values =
          per_axis(name, sample != nullptr ? argument(*sample) : argument.constant(), count);
      for (int index = 0; index < count && is_relative; ++index) {
        values[index] *= static_cast<float>(extents[index]);
      }
      return values;
    };
    ResizeRequest request = {
        .size = sizes.given() ? read("sizes", sizes, false) : read("scales", scales, true),
        .max_size = max_size.empty() ? PerAxis{} : per_axis("max_size", max_size, count),
        .mode = mode,
        .subpixel_scale = subpixel_scale,
        .rounding = size_rounding,
        .keeps_fractions = true,
        .alignment = read("alignment", alignment, false)};
    std::ranges::copy(extents, request.roi_end.begin());
    if (roi_start.given()) {
      request.roi_start = read("roi_start", roi_start, roi_relative);
      request.roi_end = read("roi_end", roi_end, roi_relative);
    }
    for (int index = 0; index < count; ++index) {
      check_overhang("roi_start", request.roi_start[index], extents[index]);
      check_overhang("roi_end", request.roi_end[index], extents[index]);
      const float share = (*request.alignment)[index];
      require(share >= 0 && share <= 1, "'alignment' must be from 0 to 1, but has the value ",
              share);
    }
    return request;
  }
};

template OperatorSchema schema_of<TensorResize>(std::string_view);

}  // namespace stoker::operators
