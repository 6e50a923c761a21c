#include <stoker/operators/define.h>
#include <stoker/operators/image/random_crop_arguments.h>

namespace stoker::operators {

struct RandomCropGenerator : RandomCropArguments {
  static void describe(Schema<RandomCropGenerator>& schema) {
    schema
        .doc(
            "Draws the window that `random_resized_crop` would cut out, for `slice` or "
            "`decoders.image_slice`.")
        .input("shape", "An image's (height, width) or (height, width, channels), as integers.")
        .on_host()
        .output("anchor", "The window's (top, left), as int32.")
        .output("shape", "Its (height, width), as int32.");
    RandomCropArguments::describe(schema);
  }

  std::vector<TensorSpec> infer(const TensorSpec& in) const {
    require(is_integer(in.dtype), "the input is a shape, so it must hold integers, but is ",
            in.dtype, "; cast it");
    check_shape(in);
    return {{DType::Int32, {2}}, {DType::Int32, {2}}};
  }

  void run(Sample& sample) const {
    const ConstTensorView in = sample.input(0);
    check_shape({in.dtype, in.shape});
    const Box window = random_window(sample.rng(), integer_at(in, 0, 0, INT32_MAX),
                                     integer_at(in, 1, 0, INT32_MAX));
    std::ranges::copy(window.start, sample.output(0, {2}).values<int32_t>().begin());
    std::ranges::copy(window.shape, sample.output(1, {2}).values<int32_t>().begin());
  }

 private:
  static void check_shape(const TensorSpec& in) {
    require(in.admits({2}) || in.admits({3}),
            "the input must be a list (height, width) or (height, width, channels), but has the "
            "shape ",
            in.shape, "; pass an image's shape, not the image");
  }
};

template OperatorSchema schema_of<RandomCropGenerator>(std::string_view);

}  // namespace stoker::operators
