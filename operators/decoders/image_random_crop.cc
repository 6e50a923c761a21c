#include <stoker/operators/decoders/image_decoder.h>
#include <stoker/operators/define.h>
#include <stoker/operators/image/random_crop_arguments.h>

namespace stoker::operators {

struct DecodeImageRandomCrop : ImageDecoder, RandomCropArguments {
  static void describe(Schema<DecodeImageRandomCrop>& schema) {
    schema.doc(
        "Decodes a window of random area, aspect ratio and position from each image, with the "
        "pixels that `decoders.image` gives there.");
    describe_decoder(schema);
    RandomCropArguments::describe(schema);
  }

  std::vector<TensorSpec> infer(const TensorSpec& in) const {
    return infer_decoded(in, unknown_size());
  }

  void run(Sample& sample) const {
    decode(sample,
           [&](const Shape& size) { return random_window(sample.rng(), size[0], size[1]); });
  }
};

template OperatorSchema schema_of<DecodeImageRandomCrop>(std::string_view);

}  // namespace stoker::operators
