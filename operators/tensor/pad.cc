#include <stoker/kernels/pad/pad.h>
#include <stoker/operators/define.h>
#include <stoker/operators/tensor/pad_arguments.h>
#include <stoker/pipeline/sample_batch.h>

namespace stoker::operators {

struct Pad : PadArguments {
  // More than this, together with its input, does not stay in a core's own cache.
  static constexpr int64_t kCachedBytes = int64_t{768} << 10;

  static void describe(Schema<Pad>& schema) {
    schema
        .doc(
            "Pads samples at the end to the size of the batch's largest, or by given widths on "
            "either side.")
        .gpu()
        .input("data", "Any dtype and layout, which the output keeps.")
        .arg("axes", &Pad::axes,
             "The axes to pad, negative ones counting from the last. By default, all.")
        .arg("axis_names", &Pad::axis_names, "`axes` as letters of the layout.")
        .arg("shape", &Pad::shape,
             "The least extent of each padded axis, or one for all. -1, the default, means the "
             "batch's largest.")
        .arg(
            "align", &Pad::align,
            "A number that each padded extent is then rounded up to a multiple of, or one for all.")
        .arg("pad_width", &Pad::pad_width,
             "In place of `shape` and `align`, how much to add: [before0, after0, before1, ...]. "
             "Unless axes are named, it covers all of them or, if the layout has C, all but C, F "
             "and N.")
        .arg("mode", &Pad::mode, "What the new elements are, as in `numpy.pad`.")
        .arg(
            "fill_value", &Pad::fill_value,
            "The new elements in the mode \"constant\", which the dtype must hold. By default, 0.");
  }

  void run(Sample& sample) const {
    const kernels::Padding widths = padding(sample, {});
    const ConstTensorView in = sample.input(0);
    const TensorView out = sample.output(0, widths.padded(in.shape));
    sample.submit(kernels::PadTask{in, widths, out,
                                   sample.output_is_kept(0) && out.size_bytes() > kCachedBytes});
  }

  void run(SampleBatch& batch) const {
    Shape largest = Shape::filled(batch.input(0).rank(), 0);
    for (const Tensor& tensor : batch.input(0)) {
      std::ranges::transform(largest, tensor.shape(), largest.begin(), std::ranges::max);
    }
    std::vector<kernels::Padding> paddings(batch.size());
    std::vector<Shape> shapes(batch.size());
    for (int index = 0; index < batch.size(); ++index) {
      batch.with_sample(index, [&](Sample& sample) {
        paddings[index] = padding(sample, largest);
        shapes[index] = paddings[index].padded(sample.input_shape(0));
      });
    }
    batch.reserve_output(0, shapes);
    batch.for_each_sample([&](Sample& sample, int index) {
      const TensorView out = sample.output(0, shapes[index]);
      sample.submit(kernels::PadTask{sample.input(0), paddings[index], out,
                                     out.size_bytes() > kCachedBytes / batch.size()});
    });
  }
};

template OperatorSchema schema_of<Pad>(std::string_view);

}  // namespace stoker::operators
