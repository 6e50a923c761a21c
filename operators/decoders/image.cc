#include <stoker/operators/decoders/image_decoder.h>
#include <stoker/operators/define.h>

namespace stoker::operators {

struct DecodeImage : ImageDecoder {
  static void describe(Schema<DecodeImage>& schema) {
    schema.doc(
        "Decodes images in HWC layout. An animation gives its first frame, and a document its "
        "first page.\n\n"
        "A file that is truncated, corrupt or not an image raises `DataError`, as does one that "
        "declares more than 2**28 pixels.");
    describe_decoder(schema);
  }

  std::vector<TensorSpec> infer(const TensorSpec& in) const {
    return infer_decoded(in, unknown_size());
  }

  void run(Sample& sample) const {
    decode(sample, [](const Shape& size) { return Box::whole(size); });
  }
};

template OperatorSchema schema_of<DecodeImage>(std::string_view);

}  // namespace stoker::operators
