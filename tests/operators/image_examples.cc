#include "operators/examples.h"

namespace stoker::testing {

Examples image_examples() {
  return {
      {"crop",
       [](In x) { return fn("crop", x.image, {{"crop", {5, 6}}, {"crop_pos_x", x.ratio}}); }},
      {"crop_mirror_normalize",
       [](In x) {
         const DataNode resized =
             fn("resize", fn("decoders.image", x.encoded), {{"resize_shorter", 20}});
         return fn("crop_mirror_normalize", resized,
                   {{"crop", {16, 16}},
                    {"mirror", x.flag},
                    {"mean", {1, 2.5, 3}},
                    {"dtype", DType::Float16}});
       }},
      {"crop_mirror_normalize",
       [](In x) {
         return fn("crop_mirror_normalize", x.image,
                   {{"crop", {12, 20}},
                    {"out_of_bounds_policy", "pad"},
                    {"fill_values", 7},
                    {"mirror", x.flag},
                    {"std", x.ratio},
                    {"output_layout", "HWC"},
                    {"pad_output", true}});
       }},
      {"crop_mirror_normalize",
       [](In x) {
         return fn("crop_mirror_normalize", x.image,
                   {{"mirror", x.flag},
                    {"shift", -128},
                    {"dtype", DType::Int8},
                    {"output_layout", "WCH"}});
       }},
      {"decoders.image",
       [](In x) { return fn("decoders.image", x.encoded, {{"output_type", ImageType::Gray}}); }},
      {"decoders.image_crop",
       [](In x) { return fn("decoders.image_crop", x.encoded, {{"crop", {4, 7}}}); }},
      {"decoders.image_random_crop",
       [](In x) { return fn("decoders.image_random_crop", x.encoded); }},
      {"decoders.image_slice",
       [](In x) {
         return fn("decoders.image_slice", x.encoded, {{"start", {1, 2}}, {"shape", {5, 3}}});
       }},
      {"flip", [](In x) { return fn("flip", x.image, {{"vertical", x.flag}}); }},
      {"peek_image_shape", [](In x) { return fn("peek_image_shape", x.encoded); }},
      {"random_resized_crop",
       [](In x) { return fn("random_resized_crop", x.image, {{"size", {9, 30}}}); }},
      {"resize",
       [](In x) {
         return fn("resize", x.image, {{"resize_x", x.ratio * 60}, {"interp_type", Interp::Cubic}});
       }},
      {"resize",
       [](In x) { return fn("resize", x.image, {{"size", {5, 7}}, {"dtype", DType::Float32}}); }},
      {"resize",
       [](In x) { return fn<2>("resize", x.image, {{"resize_y", 6}, {"save_attrs", true}})[1]; }},
      {"resize_crop_mirror",
       [](In x) {
         return fn("resize_crop_mirror", x.image,
                   {{"resize_shorter", 12}, {"crop", {10, 10}}, {"mirror", x.flag}});
       }},
  };
}

}  // namespace stoker::testing
