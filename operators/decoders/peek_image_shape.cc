#include <stoker/operators/decoders/encoded_image.h>
#include <stoker/operators/define.h>

namespace stoker::operators {

struct PeekImageShape : EncodedImageArguments {
  DType dtype = DType::Int64;

  static void describe(Schema<PeekImageShape>& schema) {
    schema.doc(
        "Reads the height, width and channel count of images without decoding them.\n\n"
        "This is the shape that `decoders.image` gives with `output_type=ANY_DATA`.");
    describe_encoded(schema);
    schema.arg("dtype", &PeekImageShape::dtype, "The output's dtype, of 32 or 64 bits.")
        .alias("type", "dtype");
  }

  void validate() const {
    require(size_of(dtype) >= 4, "'dtype' is ", dtype,
            ", which cannot hold every image's size; choose one of 32 or 64 bits");
  }

  TensorSpec infer(const TensorSpec& in) const {
    check_encoded(in);
    return {dtype, {3}};
  }

  void run(Sample& sample) const {
    const kernels::ImageHeader header = read_header(sample);
    const TensorView out = sample.output(0, {3});
    out.set(0, header.height());
    out.set(1, header.width());
    out.set(2, channel_count(header.format));
  }
};

template OperatorSchema schema_of<PeekImageShape>(std::string_view);

}  // namespace stoker::operators
