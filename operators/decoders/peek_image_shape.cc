#include <stoker/operators/decoders/encoded_image.h>
#include <stoker/operators/define.h>

namespace stoker::operators {

struct PeekImageShape : EncodedImageArguments {
  DType dtype = DType::Int64;
  ImageType image_type = ImageType::Any;

  template <class Op>
  static void describe(Schema<Op>& schema) {
    schema.doc(
        "Reads the height, width and channel count of images without decoding them.\n\n"
        "This is the shape that `decoders.image` gives with `image_type` as its `output_type`.");
    describe_encoded(schema);
    schema.arg("dtype", &PeekImageShape::dtype, "The output's dtype, of 32 or 64 bits.")
        .arg("image_type", &PeekImageShape::image_type,
             "The colour space whose channels are counted.")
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
    const std::optional<kernels::PixelFormat> format = pixel_format(image_type);
    out.set(2, format ? channel_count(*format) : header.channels());
  }
};

/// Only the default differs.
struct ExperimentalPeekImageShape : PeekImageShape {
  ExperimentalPeekImageShape() { image_type = ImageType::Rgb; }
};

template OperatorSchema schema_of<PeekImageShape>(std::string_view);
template OperatorSchema schema_of<ExperimentalPeekImageShape>(std::string_view);

}  // namespace stoker::operators
