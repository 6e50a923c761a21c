#include <stoker/kernels/colour/equalize.h>
#include <stoker/operators/define.h>
#include <stoker/operators/image/image_layout.h>

namespace stoker::operators {

struct Equalize {
  static void describe(Schema<Equalize>& schema) {
    schema
        .doc(
            "Equalizes the histogram of each channel of each frame, as OpenCV does. The darkest "
            "level becomes 0 and the brightest 255, and a channel with one level is unchanged.")
        .gpu()
        .in_place()
        .input("images", "uint8, with the layout HW, HWC or CHW, or a sequence of such frames.");
  }

  TensorSpec infer(const TensorSpec& in) const {
    require(in.dtype == DType::UInt8, "the input must be uint8, but is ", in.dtype,
            "; convert it with fn.cast");
    const Layout layout = image_layout_of(in, {"HW", "HWC", "FHWC"});
    const std::array<Layout, 6> known = {"HW", "HWC", "CHW", "FHW", "FHWC", "FCHW"};
    require(std::ranges::count(known, layout) > 0, "the input's layout must be one of ", known,
            ", but is ", layout);
    return {in.dtype, in.shape, layout};
  }

  void run(Sample& sample) const {
    const ConstTensorView in = sample.input(0);
    const TensorView out = sample.output(0, in.shape);
    if (out.data == nullptr || out.size() == 0) {
      return;
    }
    const int y = sample.output_spec(0).layout.find('H');
    const int64_t pixels = in.shape[y] * in.shape[y + 1];
    const int64_t channels = y + 2 < in.shape.rank() ? in.shape[y + 2] : 1;
    for_each_frame(sample, in.shape.slice(0, y).volume(), [&](const Frame& plane) {
      const int64_t offset = plane.index() * pixels * channels;
      plane.submit(kernels::EqualizeTask{&in.values<uint8_t>()[offset],
                                         &out.values<uint8_t>()[offset], pixels, channels});
    });
  }
};

template OperatorSchema schema_of<Equalize>(std::string_view);

}  // namespace stoker::operators
