#include "operators/examples.h"

namespace stoker::testing {

Examples decoder_examples() {
  return {
      {"experimental.decoders.image",
       [](In x) {
         return fn("experimental.decoders.image", x.encoded, {{"dtype", DType::Float32}});
       }},
      {"experimental.decoders.image_crop",
       [](In x) {
         return fn("experimental.decoders.image_crop", x.encoded,
                   {{"crop", {4, 7}}, {"dtype", DType::UInt16}});
       }},
      {"experimental.decoders.image_random_crop",
       [](In x) { return fn("experimental.decoders.image_random_crop", x.encoded); }},
      {"experimental.decoders.image_slice",
       [](In x) {
         return fn("experimental.decoders.image_slice", x.encoded,
                   {{"start", {1, 2}}, {"shape", {5, 3}}});
       }},
      {"experimental.peek_image_shape",
       [](In x) { return fn("experimental.peek_image_shape", x.encoded); }},
  };
}

}  // namespace stoker::testing
