#include <stoker/operators/lists/lists.h>

namespace stoker::operators {

const std::initializer_list<Builtin> kColourOperators = {
    {"brightness", schema_of<struct Brightness>},
    {"brightness_contrast", schema_of<struct BrightnessContrast>},
    {"color_space_conversion", schema_of<struct ColorSpaceConversion>},
    {"color_twist", schema_of<struct ColorTwist>},
    {"contrast", schema_of<struct Contrast>},
    {"experimental.equalize", schema_of<struct Equalize>},
    {"hsv", schema_of<struct Hsv>},
    {"hue", schema_of<struct Hue>},
    {"jpeg_compression_distortion", schema_of<struct JpegCompressionDistortion>},
    {"noise.gaussian", schema_of<struct GaussianNoise>},
    {"noise.salt_and_pepper", schema_of<struct SaltAndPepperNoise>},
    {"noise.shot", schema_of<struct ShotNoise>},
    {"random.beta", schema_of<struct RandomBeta>},
    {"saturation", schema_of<struct Saturation>},
};

std::vector<Builtin> colour_operators() { return kColourOperators; }

}  // namespace stoker::operators
