#include <stoker/operators/colour/colour_map.h>
#include <stoker/operators/colour/matrix3.h>
#include <stoker/operators/define.h>

#include <numbers>

namespace stoker::operators {
namespace {

// NTSC's luma and two axes of chroma, to the three places that give DALI's results.
constexpr colour::Matrix3 kToYiq = {
    {{0.299, 0.587, 0.114}, {0.596, -0.274, -0.321}, {0.211, -0.523, 0.311}}};
constexpr colour::Matrix3 kFromYiq = colour::inverse(kToYiq);

/// Turns and scales the chroma of an RGB pixel, and then multiplies the pixel by `gain`.
colour::Matrix3 chroma_change(double degrees, double saturation, double gain) {
  const double angle = std::fmod(degrees, 360) * std::numbers::pi / 180;
  // Only the change goes through YIQ, so that no change is exactly the identity.
  const double along = saturation * std::cos(angle) - 1;
  const double across = saturation * std::sin(angle);
  const colour::Matrix3 change = {{{0, 0, 0}, {0, along, across}, {0, -across, along}}};
  colour::Matrix3 result = colour::product(kFromYiq, colour::product(change, kToYiq));
  for (int row = 0; row < 3; ++row) {
    result[row][row] += 1;
    for (double& weight : result[row]) {
      weight *= gain;
    }
  }
  return result;
}

}  // namespace

/// What the four operators share. Each offers some of the arguments.
struct ColourChange {
  PerSample<float> hue = 0.0F;
  PerSample<float> saturation = 1.0F;
  PerSample<float> value = 1.0F;
  PerSample<float> brightness = 1.0F;
  PerSample<float> contrast = 1.0F;
  std::optional<DType> dtype;

  static constexpr std::string_view kHueDoc = "How far to turn the hue, in degrees.";
  static constexpr std::string_view kSaturationDoc = "The factor of saturation. 0 gives grey.";

  template <class Schema>
  static void describe_data(Schema& schema) {
    schema.gpu()
        .in_place()
        .input("images", "RGB, on the last axis. A sequence may have arguments for each frame.")
        .hints({"image_type"})
        .arg("dtype", &ColourChange::dtype,
             "The output's dtype: by default the input's, but uint8 in `hsv`. Values are not "
             "rescaled to suit it.");
  }

  void validate() const {
    check_colour_dtype(dtype.value_or(DType::UInt8), "'dtype'");
    matrix([](const auto& argument) { return argument.constant(); }, DType::UInt8);
  }

  TensorSpec infer(const TensorSpec& in) const {
    check_colour_dtype(in.dtype, "the input's dtype");
    TensorSpec out{dtype.value_or(in.dtype), in.shape, interleaved_layout(in, 3)};
    out.shape[in.rank() - 1] = 3;
    return out;
  }

  void run(Sample& sample) const {
    check_interleaved_channels(sample.input_shape(0), 3);
    map_colours(sample, 3, [&](const Frame& frame) {
      return matrix([&](const auto& argument) { return argument(frame); },
                    sample.input_spec(0).dtype);
    });
  }

 private:
  kernels::ColourMatrix matrix(FunctionRef<float(const PerSample<float>&)> read, DType in) const {
    const double degrees = finite_argument("hue", read(hue));
    const double vividness = finite_argument("saturation", read(saturation));
    const double slope = finite_argument("contrast", read(contrast));
    const double gain =
        finite_argument("value", read(value)) * finite_argument("brightness", read(brightness));
    const colour::Matrix3 weights = chroma_change(degrees, vividness, gain * slope);
    const double offset = gain * (is_floating(in) ? 0.5 : 128) * (1 - slope);
    return colour::to_colour_matrix(weights, {offset, offset, offset});
  }
};

struct Hue : ColourChange {
  static void describe(Schema<Hue>& schema) {
    schema.doc("Turns colours about the grey axis, in YIQ space.").arg("hue", &Hue::hue, kHueDoc);
    describe_data(schema);
  }
};

struct Saturation : ColourChange {
  static void describe(Schema<Saturation>& schema) {
    schema.doc("Scales each colour's distance from grey, in YIQ space.")
        .arg("saturation", &Saturation::saturation, kSaturationDoc);
    describe_data(schema);
  }
};

struct Hsv : ColourChange {
  Hsv() { dtype = DType::UInt8; }

  static void describe(Schema<Hsv>& schema) {
    schema
        .doc(
            "Changes hue, saturation and value with one matrix, which approximates HSV in YIQ "
            "space. The output is uint8 by default, whatever the input is.")
        .arg("hue", &Hsv::hue, kHueDoc)
        .arg("saturation", &Hsv::saturation, kSaturationDoc)
        .arg("value", &Hsv::value, "Multiplies every channel.");
    describe_data(schema);
  }
};

struct ColorTwist : ColourChange {
  static void describe(Schema<ColorTwist>& schema) {
    schema.doc("Changes hue and saturation, then contrast, then brightness, and rounds once.")
        .arg("hue", &ColorTwist::hue, kHueDoc)
        .arg("saturation", &ColorTwist::saturation, kSaturationDoc)
        .arg("contrast", &ColorTwist::contrast,
             "Multiplies the distance from 128, or from 0.5 if the input has floats.")
        .arg("brightness", &ColorTwist::brightness, "Multiplies every channel.");
    describe_data(schema);
  }
};

template OperatorSchema schema_of<Hue>(std::string_view);
template OperatorSchema schema_of<Saturation>(std::string_view);
template OperatorSchema schema_of<Hsv>(std::string_view);
template OperatorSchema schema_of<ColorTwist>(std::string_view);

}  // namespace stoker::operators
