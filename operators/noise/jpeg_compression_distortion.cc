#include <stoker/kernels/jpeg_distortion/distortion.h>
#include <stoker/operators/colour/colour_map.h>
#include <stoker/operators/define.h>

namespace stoker::operators {

struct JpegCompressionDistortion {
  PerSample<int> quality = 50;

  static void describe(Schema<JpegCompressionDistortion>& schema) {
    schema
        .doc(
            "Gives the pixels that libjpeg would after encoding an image, with 4:2:0 chroma, and "
            "decoding it again.")
        .gpu()
        .in_place()
        .input("images", "uint8 RGB, as \"HWC\" or \"FHWC\".")
        .arg("quality", &JpegCompressionDistortion::quality,
             "From 1, the worst, to 100. Others are clamped. It may be given for each frame.");
  }

  TensorSpec infer(const TensorSpec& in) const {
    require(in.dtype == DType::UInt8, "the input must be uint8, but is ", in.dtype,
            "; convert it with fn.cast");
    const Layout layout = interleaved_layout(in, 3);
    require(layout == "HWC" || layout == "FHWC",
            "the input's layout must be \"HWC\" or \"FHWC\", but is ", layout);
    return {in.dtype, in.shape, layout};
  }

  void run(Sample& sample) const {
    const ConstTensorView in = sample.input(0);
    check_interleaved_channels(in.shape, 3);
    const TensorView out = sample.output(0, in.shape);
    if (in.size() == 0) {
      return;
    }
    const int64_t height = in.shape[in.shape.rank() - 3];
    const int64_t width = in.shape[in.shape.rank() - 2];
    constexpr int64_t kLongestSide = kernels::JpegDistortionTask::kLongestSide;
    require(std::max(height, width) <= kLongestSide, "JPEG has sides of up to ", kLongestSide,
            " pixels, but the image is ", height, " by ", width, "; crop or resize it first");
    const auto frames = frame_count(sample.output_spec(0).layout, in.shape);
    for_each_frame(sample, frames, [&](const Frame& frame) {
      frame.submit(kernels::JpegDistortionTask{
          frame.of(in).values<uint8_t>().data(), frame.of(out).values<uint8_t>().data(),
          static_cast<int>(height), static_cast<int>(width), std::clamp(quality(frame), 1, 100)});
    });
  }
};

template OperatorSchema schema_of<JpegCompressionDistortion>(std::string_view);

}  // namespace stoker::operators
