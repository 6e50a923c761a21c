#include <stoker/kernels/copy/copy_task.h>
#include <stoker/operators/define.h>
#include <stoker/operators/tensor/subscript_key.h>

namespace stoker::operators {

struct Subscript {
  std::vector<std::string> key;

  static void describe(Schema<Subscript>& schema) {
    schema.doc("Indexes each sample as NumPy does, for `x[...]`.")
        .gpu()
        .input("data", "Any tensor.")
        .optional_input("numbers", "The integer scalars that `key` refers to.")
        .on_host()
        .variadic()
        .arg("key", &Subscript::key,
             R"(The subscript's entries, such as "-1", "2:$1:2", "...", "+" or "+C". "$1" stands )"
             R"(for input 1, and "+" for a new axis, which its letter may follow.)")
        .moves_axes();
  }

  void validate() { parsed_ = SubscriptKey(key); }

  TensorSpec infer(const InputSpecs& inputs) const { return parsed_.infer(inputs); }

  void run(Sample& sample) const {
    const Selection selection = parsed_.select(sample);
    sample.output_by_region(0, selection.shape,
                            [axes = selection.axes](Sample& self, const Box& box, TensorView out) {
                              self.submit(kernels::CopyTask{read(self, axes, box), out});
                            });
  }

 private:
  /// The input's elements that make `box` of the output.
  static StridedView read(Sample& sample, std::span<const AxisSelection> axes, const Box& box) {
    Box bounds = Box::whole(sample.input_shape(0));
    for (int axis = 0; axis < bounds.shape.rank(); ++axis) {
      const auto [first, step, count, out_axis] = axes[axis];
      const int64_t from = out_axis < 0 ? first : first + step * box.start[out_axis];
      const int64_t to = out_axis < 0 ? first : first + step * (box.end(out_axis) - 1);
      bounds.start[axis] = std::min(from, to);
      bounds.shape[axis] = std::abs(to - from) + 1;
    }
    StridedView region = sample.input_region(0, bounds);
    Strides strides = Strides::filled(box.shape.rank(), 0);
    for (int axis = 0; axis < bounds.shape.rank(); ++axis) {
      if (axes[axis].step < 0) {
        region = region.flip(axis);
      }
      if (axes[axis].out_axis >= 0) {
        strides[axes[axis].out_axis] = region.strides[axis] * std::abs(axes[axis].step);
      }
    }
    return {region.data, region.dtype, box.shape, strides};
  }

  SubscriptKey parsed_;
};

template OperatorSchema schema_of<Subscript>(std::string_view);

}  // namespace stoker::operators
