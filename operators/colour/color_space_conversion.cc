#include <stoker/core/image_types.h>
#include <stoker/operators/colour/colour_map.h>
#include <stoker/operators/colour/matrix3.h>
#include <stoker/operators/define.h>

namespace stoker::operators {
namespace {

/// A colour space's channels are `from_rgb * rgb + origin`.
struct ColourSpace {
  int64_t channels;
  colour::Matrix3 from_rgb;
  colour::Matrix3 to_rgb;
  colour::Vector3 origin{};
};

ColourSpace colour_space(ImageType type) {
  // ITU-R BT.601, with YCbCr in studio range.
  constexpr double kRed = 0.299;
  constexpr double kGreen = 0.587;
  constexpr double kBlue = 0.114;
  constexpr double kY = 219.0 / 255;
  constexpr double kCb = 112.0 / 255 / (1 - kBlue);
  constexpr double kCr = 112.0 / 255 / (1 - kRed);
  constexpr colour::Matrix3 kToYCbCr = {{{kY * kRed, kY * kGreen, kY * kBlue},
                                         {-kCb * kRed, -kCb * kGreen, kCb * (1 - kBlue)},
                                         {kCr * (1 - kRed), -kCr * kGreen, -kCr * kBlue}}};
  constexpr colour::Matrix3 kReversal = {{{0, 0, 1}, {0, 1, 0}, {1, 0, 0}}};
  switch (type) {
    case ImageType::Bgr:
      return {3, kReversal, kReversal};
    case ImageType::Gray:
      return {1, {{{kRed, kGreen, kBlue}}}, {{{1}, {1}, {1}}}};
    case ImageType::YCbCr:
      return {3, kToYCbCr, colour::inverse(kToYCbCr), {16, 128, 128}};
    default:
      return {3, colour::kIdentity, colour::kIdentity};
  }
}

}  // namespace

struct ColorSpaceConversion {
  ImageType image_type = ImageType::Rgb;
  ImageType output_type = ImageType::Rgb;

  static void describe(Schema<ColorSpaceConversion>& schema) {
    using Self = ColorSpaceConversion;
    schema
        .doc(
            "Converts between RGB, BGR, GRAY and YCbCr, as ITU-R BT.601 defines them. Y runs from "
            "16 to 235, and GRAY from 0 to 255.")
        .gpu()
        .input("images", "uint8, with the channels on the last axis. GRAY has one.")
        .required_arg("image_type", &Self::image_type, "The input's colour space.")
        .required_arg("output_type", &Self::output_type, "The output's colour space.");
  }

  void validate() const {
    require(image_type != ImageType::Any && output_type != ImageType::Any,
            "'image_type' and 'output_type' must each be RGB, BGR, GRAY or YCbCr, not ANY_DATA");
  }

  TensorSpec infer(const TensorSpec& in) const {
    require(in.dtype == DType::UInt8, "the input must be uint8, but is ", in.dtype,
            "; convert it with fn.cast");
    TensorSpec out{in.dtype, in.shape, interleaved_layout(in, colour_space(image_type).channels)};
    out.shape[in.rank() - 1] = colour_space(output_type).channels;
    return out;
  }

  void run(Sample& sample) const {
    const ColourSpace from = colour_space(image_type);
    const ColourSpace to = colour_space(output_type);
    check_interleaved_channels(sample.input_shape(0), from.channels);
    const colour::Matrix3 weights = colour::product(to.from_rgb, from.to_rgb);
    colour::Vector3 offsets = to.origin;
    for (int row = 0; row < 3; ++row) {
      for (int column = 0; column < 3; ++column) {
        offsets[row] -= weights[row][column] * from.origin[column];
      }
    }
    map_colours(sample, to.channels,
                [&](const Frame&) { return colour::to_colour_matrix(weights, offsets); });
  }
};

template OperatorSchema schema_of<ColorSpaceConversion>(std::string_view);

}  // namespace stoker::operators
