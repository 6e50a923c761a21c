#include <stoker/operators/colour/colour_map.h>
#include <stoker/operators/define.h>

namespace stoker::operators {
namespace {

/// The largest value of an integer dtype, and 1 for a floating one.
double white_level(DType dtype) {
  const auto bits = static_cast<int>(8 * size_of(dtype)) - (is_unsigned_integer(dtype) ? 0 : 1);
  return is_floating(dtype) ? 1 : std::ldexp(1.0, bits) - 1;
}

double middle_level(DType dtype) { return is_floating(dtype) ? 0.5 : (white_level(dtype) + 1) / 2; }

}  // namespace

/// What the three operators share. Each offers some of the arguments.
struct LevelChange {
  PerSample<float> brightness = 1.0F;
  PerSample<float> brightness_shift = 0.0F;
  PerSample<float> contrast = 1.0F;
  PerSample<float> contrast_center;
  std::optional<DType> dtype;

  template <class Schema>
  static void describe_brightness(Schema& schema) {
    schema.arg("brightness", &LevelChange::brightness, "The factor of brightness.")
        .arg("brightness_shift", &LevelChange::brightness_shift,
             "Is added last, in units of white: the output dtype's largest integer, or 1.0.");
  }

  template <class Schema>
  static void describe_contrast(Schema& schema) {
    schema.arg("contrast", &LevelChange::contrast, "The factor of contrast. 0 gives a flat image.")
        .arg("contrast_center", &LevelChange::contrast_center,
             "The level that contrast leaves alone. By default it is the middle of the input "
             "dtype's positive range: 128 for uint8, and 0.5 for floats.");
  }

  template <class Schema>
  static void describe_data(Schema& schema) {
    schema.gpu()
        .in_place()
        .input("images", "Any layout. A sequence may have arguments for each frame.")
        .arg("dtype", &LevelChange::dtype,
             "The output's dtype, by default the input's. Values are not rescaled to suit it.");
  }

  void validate() const {
    check_colour_dtype(dtype.value_or(DType::UInt8), "'dtype'");
    matrix([](const auto& argument) { return argument.constant(); }, DType::UInt8, DType::UInt8);
  }

  TensorSpec infer(const TensorSpec& in) const {
    check_colour_dtype(in.dtype, "the input's dtype");
    const Layout assumed = in.rank() == 3 ? "HWC" : in.rank() == 4 ? "FHWC" : "";
    return {dtype.value_or(in.dtype), in.shape, in.layout.empty() ? assumed : in.layout};
  }

  void run(Sample& sample) const {
    map_colours(sample, std::nullopt, [&](const Frame& frame) {
      return matrix([&](const auto& argument) { return argument(frame); },
                    sample.input_spec(0).dtype, sample.output_spec(0).dtype);
    });
  }

 private:
  kernels::ColourMatrix matrix(FunctionRef<float(const PerSample<float>&)> read, DType in,
                               DType out) const {
    const double gain = finite_argument("brightness", read(brightness));
    const double shift = finite_argument("brightness_shift", read(brightness_shift));
    const double slope = finite_argument("contrast", read(contrast));
    const double centre = contrast_center.given()
                              ? finite_argument("contrast_center", read(contrast_center))
                              : middle_level(in);
    kernels::ColourMatrix result;
    result.weights[0][0] = static_cast<float>(gain * slope);
    result.offsets[0] = static_cast<float>(shift * white_level(out) + gain * centre * (1 - slope));
    return result;
  }
};

struct Brightness : LevelChange {
  static void describe(Schema<Brightness>& schema) {
    schema.doc("Turns each element `x` into `brightness * x + brightness_shift * white`.");
    describe_brightness(schema);
    describe_data(schema);
  }
};

struct Contrast : LevelChange {
  static void describe(Schema<Contrast>& schema) {
    schema.doc("Multiplies each element's distance from `contrast_center` by `contrast`.");
    describe_contrast(schema);
    describe_data(schema);
  }
};

struct BrightnessContrast : LevelChange {
  static void describe(Schema<BrightnessContrast>& schema) {
    schema.doc("Applies `contrast` and then `brightness` in one pass, and rounds once.");
    describe_brightness(schema);
    describe_contrast(schema);
    describe_data(schema);
  }
};

template OperatorSchema schema_of<Brightness>(std::string_view);
template OperatorSchema schema_of<Contrast>(std::string_view);
template OperatorSchema schema_of<BrightnessContrast>(std::string_view);

}  // namespace stoker::operators
