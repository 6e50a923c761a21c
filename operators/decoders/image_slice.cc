#include <stoker/operators/decoders/image_decoder.h>
#include <stoker/operators/define.h>
#include <stoker/operators/tensor/slice_arguments.h>

namespace stoker::operators {

struct DecodeImageSlice : ImageDecoder, SliceArguments {
  static void describe(Schema<DecodeImageSlice>& schema) {
    schema.doc(
        "Decodes a slice of each image, with the pixels that `decoders.image` gives there.\n\n"
        "The axes are H and W, without the channels, and the slice must lie inside the image.");
    describe_decoder(schema);
    describe_slice(schema);
  }

  void validate() const { validate_slice(); }

  std::vector<TensorSpec> infer(const InputSpecs& inputs) const {
    return infer_decoded(inputs[0], infer_slice(inputs, unknown_size(), "HW"));
  }

  void run(Sample& sample) const {
    decode(sample, [&](const Shape& size) { return slice_box(sample, size, "HW"); });
  }
};

template OperatorSchema schema_of<DecodeImageSlice>(std::string_view);

}  // namespace stoker::operators
