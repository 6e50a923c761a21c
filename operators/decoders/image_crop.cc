#include <stoker/operators/decoders/image_decoder.h>
#include <stoker/operators/define.h>
#include <stoker/operators/image/crop_arguments.h>

namespace stoker::operators {

struct DecodeImageCrop : ImageDecoder, CropArguments {
  static void describe(Schema<DecodeImageCrop>& schema) {
    schema.doc(
        "Decodes a window of each image, with the pixels that `decoders.image` gives there.\n\n"
        "The window must fit inside the image.");
    describe_decoder(schema);
    CropArguments::describe(schema);
  }

  std::vector<TensorSpec> infer(const TensorSpec& in) const {
    return infer_decoded(in, crop_extents(unknown_size(), "HW"));
  }

  void run(Sample& sample) const {
    decode(sample, [&](const Shape& size) { return crop_window(sample, size, "HW"); });
  }
};

template OperatorSchema schema_of<DecodeImageCrop>(std::string_view);

}  // namespace stoker::operators
