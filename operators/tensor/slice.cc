#include <stoker/operators/define.h>
#include <stoker/operators/image/padded_crop_arguments.h>
#include <stoker/operators/tensor/slice_arguments.h>

namespace stoker::operators {

struct SliceTensor : SliceArguments {
  OutOfBoundsPolicy out_of_bounds_policy = OutOfBoundsPolicy::Error;
  std::vector<double> fill_values = {0.0};
  std::optional<DType> dtype;

  static void describe(Schema<SliceTensor>& schema) {
    using Self = SliceTensor;
    schema
        .doc(
            "Cuts a box out of each sample. Negative coordinates lie before the start; to count "
            "from the end, or to take steps, use a subscript such as `x[2:-3, ::2]`.")
        .gpu()
        .input("data", "Any tensor.");
    describe_slice(schema);
    schema
        .arg("out_of_bounds_policy", &Self::out_of_bounds_policy,
             "Whether a slice that reaches outside the input is an error, is padded, or is cut to "
             "fit.")
        .arg("fill_values", &Self::fill_values,
             "What the \"pad\" policy writes: one value, or one per channel of the output. Without "
             "a layout, channels come last. The output's dtype must be able to hold it.")
        .arg("dtype", &Self::dtype,
             "The output's dtype. By default, the input's. Values are rounded and saturated.")
        .alias("output_dtype", "dtype")
        .hints({"image_type"});
  }

  void validate() const { validate_slice(); }

  TensorSpec infer(const InputSpecs& inputs) const {
    const TensorSpec& in = inputs[0];
    const bool trims = out_of_bounds_policy == OutOfBoundsPolicy::TrimToShape;
    const TensorSpec out{dtype.value_or(in.dtype), infer_slice(inputs, in.shape, in.layout, trims),
                         in.layout};
    for (int axis = 0; out_of_bounds_policy == OutOfBoundsPolicy::Error && axis < in.rank();
         ++axis) {
      require(in.shape[axis] == kUnknownExtent || out.shape[axis] <= in.shape[axis], "a slice of ",
              out.shape[axis], " on axis ", axis, " does not fit in the input's ", in.shape[axis],
              kRemedy);
    }
    for (const double value : fill()) {
      check_fill_value(value, out.dtype);
    }
    check_fill_count(out.shape, out.layout);
    return out;
  }

  void run(Sample& sample) const {
    const Shape& extents = sample.input_shape(0);
    const Layout& layout = sample.input_spec(0).layout;
    Box window = slice_box(sample, extents, layout);
    if (out_of_bounds_policy == OutOfBoundsPolicy::Error) {
      require(window.is_inside(extents), "the slice ", window,
              " reaches outside the input, whose shape is ", extents, kRemedy);
    } else if (out_of_bounds_policy == OutOfBoundsPolicy::TrimToShape) {
      window = Overlap(window, extents).in_image;
    }
    check_fill_count(window.shape, layout);
    sample.output_by_region(0, window.shape,
                            [this, origin = window.start, axis = channel_axis(extents, layout)](
                                Sample& self, const Box& box, TensorView out) {
                              copy_window(self, origin, box, fill(), axis, out);
                            });
  }

 private:
  static constexpr std::string_view kRemedy =
      R"(; slice less, or set 'out_of_bounds_policy' to "pad" or "trim_to_shape")";

  static int channel_axis(const Shape& extents, const Layout& layout) {
    return layout.empty() ? extents.rank() - 1 : layout.find('C');
  }

  std::span<const double> fill() const {
    return std::span(fill_values)
        .first(out_of_bounds_policy == OutOfBoundsPolicy::Pad ? fill_values.size() : 0);
  }

  void check_fill_count(const Shape& extents, const Layout& layout) const {
    const int64_t count = std::ssize(fill());
    const int axis = channel_axis(extents, layout);
    const int64_t channels = axis < 0 ? 1 : extents[axis];
    require(count <= 1 || channels == kUnknownExtent || count == channels, "'fill_values' has ",
            count, " values, but the output's number of channels is ", channels,
            "; give one value, or one per channel");
  }
};

template OperatorSchema schema_of<SliceTensor>(std::string_view);

}  // namespace stoker::operators
