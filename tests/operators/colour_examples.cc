#include "operators/examples.h"

namespace stoker::testing {
namespace {

DataNode in_space(const DataNode& images, ImageType from, ImageType to) {
  return fn("color_space_conversion", images, {{"image_type", from}, {"output_type", to}});
}

DataNode cast_to(const DataNode& data, DType dtype) { return fn("cast", data, {{"dtype", dtype}}); }

DataNode two_frames(const DataNode& image) {
  return fn("stack", {image, fn("flip", image)}, {{"axis_name", "F"}});
}

}  // namespace

Examples colour_examples() {
  return {
      {"brightness",
       [](In x) {
         return fn("brightness", x.matrix, {{"brightness_shift", 0.001}, {"dtype", DType::Int16}});
       }},
      {"brightness_contrast",
       [](In x) {
         return fn("brightness_contrast", x.image, {{"brightness", x.ratio}, {"contrast", 1.5}});
       }},
      {"color_space_conversion",
       [](In x) { return in_space(x.image, ImageType::Rgb, ImageType::Bgr); }},
      {"color_space_conversion",
       [](In x) {
         const DataNode grey = in_space(x.image, ImageType::Rgb, ImageType::Gray);
         return in_space(grey, ImageType::Gray, ImageType::YCbCr);
       }},
      {"color_twist",
       [](In x) {
         const DataNode hues = fn("per_frame", fn("stack", {x.ratio * 90, x.ratio * -50}));
         return fn("color_twist", two_frames(x.image), {{"hue", hues}, {"contrast", 1.2}});
       }},
      {"contrast",
       [](In x) {
         return fn("contrast", x.image, {{"contrast", x.ratio}, {"dtype", DType::Float32}});
       }},
      {"experimental.equalize", [](In x) { return fn("experimental.equalize", x.image); }},
      {"experimental.equalize",
       [](In x) {
         return fn("experimental.equalize", fn("transpose", x.image, {{"perm", {2, 0, 1}}}));
       }},
      {"experimental.equalize",
       [](In x) {
         return fn("experimental.equalize", fn("cat", {x.image, x.image}, {{"axis", 2}}));
       }},
      {"hsv",
       [](In x) {
         return fn("hsv", cast_to(x.image, DType::Float32), {{"hue", 40}, {"value", x.ratio}});
       }},
      {"hue", [](In x) { return fn("hue", cast_to(x.image, DType::Float16), {{"hue", -100}}); }},
      {"jpeg_compression_distortion",
       [](In x) {
         return fn("jpeg_compression_distortion", two_frames(x.image), {{"quality", x.flag * 70}});
       }},
      {"noise.gaussian",
       [](In x) { return fn("noise.gaussian", x.image, {{"mean", x.ratio}, {"stddev", 30}}); }},
      {"noise.gaussian",
       [](In x) { return fn("noise.gaussian", cast_to(x.matrix, DType::Float64)); }},
      {"noise.salt_and_pepper",
       [](In x) { return fn("noise.salt_and_pepper", x.image, {{"prob", x.ratio}}); }},
      {"noise.salt_and_pepper",
       [](In x) {
         return fn("noise.salt_and_pepper", fn("transpose", x.image, {{"perm", {0, 2, 1}}}));
       }},
      {"noise.salt_and_pepper",
       [](In x) { return fn("noise.salt_and_pepper", x.matrix, {{"salt_val", x.ratio}}); }},
      {"noise.shot", [](In x) { return fn("noise.shot", x.image, {{"factor", x.flag * 12}}); }},
      {"noise.shot",
       [](In x) {
         return fn("noise.shot", cast_to(x.matrix, DType::Int32), {{"factor", x.ratio}});
       }},
      {"random.beta",
       [](In x) { return fn("random.beta", x.matrix, {{"alpha", x.ratio}, {"beta", 3}}); }},
      {"saturation",
       [](In x) {
         return fn("saturation", x.image, {{"saturation", x.ratio}, {"dtype", DType::Float32}});
       }},
  };
}

}  // namespace stoker::testing
