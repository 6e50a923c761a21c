#include <stoker/kernels/copy/copy_task.h>
#include <stoker/operators/batch/frame_indices.h>
#include <stoker/operators/define.h>

namespace stoker::operators {

struct SequenceRearrange {
  PerSample<std::vector<int64_t>> new_order;

  static void describe(Schema<SequenceRearrange>& schema) {
    schema.doc("Reorders, repeats or drops the frames of each sequence.")
        .gpu()
        .input("sequences", "The first axis is F, or has no name.")
        .required_arg("new_order", &SequenceRearrange::new_order,
                      "For each frame of the output, its index in the input, from 0.");
  }

  TensorSpec infer(const InputSpecs& inputs) const {
    TensorSpec spec = inputs[0];
    check_frame_indices("new_order", new_order.constant(), spec.shape, spec.layout);
    if (new_order.is_constant()) {
      spec.shape[0] = std::ssize(new_order.constant());
    } else {
      const Shape& list = inputs[new_order].shape;
      spec.shape[0] = list.is_known() ? list.volume() : kUnknownExtent;
    }
    return spec;
  }

  void run(Sample& sample) const {
    const std::span<const int64_t> order = new_order(sample);
    Shape shape = sample.input_shape(0);
    check_frame_indices("new_order", order, shape, {});
    shape[0] = std::ssize(order);
    sample.output_by_region(0, shape, [order](Sample& self, const Box& box, TensorView out) {
      copy_frames(self, order.subspan(box.start[0], box.shape[0]), box, out);
    });
  }

 private:
  /// Frames that are evenly spaced in the input, as when reversing or skipping, are one copy.
  static void copy_frames(Sample& sample, std::span<const int64_t> order, Box box,
                          const TensorView& out) {
    const auto [least, most] = std::ranges::minmax(order);
    box.start[0] = least;
    box.shape[0] = most - least + 1;
    const StridedView in = sample.input_region(0, box);
    const MutableStridedView whole = out;
    for (size_t first = 0, end = 1; first < order.size(); first = end++) {
      const int64_t step = end < order.size() ? order[end] - order[first] : 1;
      while (end < order.size() && order[end] - order[end - 1] == step) {
        ++end;
      }
      kernels::CopyTask run{in, whole};
      run.in.data += (order[first] - least) * in.strides[0];
      run.in.strides[0] *= step;
      run.out.data += static_cast<int64_t>(first) * whole.strides[0];
      run.in.shape[0] = run.out.shape[0] = static_cast<int64_t>(end - first);
      first == 0 ? sample.submit(run) : sample.submit_beside(run);
    }
  }
};

template OperatorSchema schema_of<SequenceRearrange>(std::string_view);

}  // namespace stoker::operators
