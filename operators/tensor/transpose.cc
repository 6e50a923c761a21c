#include <stoker/kernels/copy/copy_task.h>
#include <stoker/operators/define.h>
#include <stoker/operators/tensor/axis_arguments.h>

namespace stoker::operators {

struct Transpose {
  std::vector<int64_t> perm;
  bool transpose_layout = true;
  std::optional<Layout> output_layout;

  static void describe(Schema<Transpose>& schema) {
    schema.doc("Reorders the axes, so that the output's axis `i` is the input's axis `perm[i]`.")
        .gpu()
        .input("data", "Any tensor.")
        .arg("perm", &Transpose::perm,
             "Each of the input's axes once, negative ones counting from the last. By default, "
             "they are reversed.")
        .arg("transpose_layout", &Transpose::transpose_layout,
             "Whether the layout's letters move with their axes, or stay as they are.")
        .arg("output_layout", &Transpose::output_layout,
             "The output's layout, whatever `transpose_layout` says.")
        .moves_axes();
  }

  void validate() {
    require(std::ssize(perm) <= kMaxRank, "'perm' has ", perm.size(), " axes, but at most ",
            kMaxRank, " are supported");
    order_ = axes_by_number(perm, static_cast<int>(perm.size()));
  }

  TensorSpec infer(const TensorSpec& in) const {
    require(perm.empty() || std::ssize(perm) == in.rank(), "'perm' is ", perm,
            ", but the input has ", in.rank(), " axes; list each of them once");
    std::string names(in.layout.names());
    for (int axis = 0; transpose_layout && axis < in.layout.size(); ++axis) {
      names[axis] = in.layout[source_axis(axis, in.rank())];
    }
    return {in.dtype, permuted(in.shape), output_layout.value_or(Layout(names))};
  }

  void run(Sample& sample) const {
    sample.output_by_region(
        0, permuted(sample.input_shape(0)), [this](Sample& self, const Box& box, TensorView out) {
          const StridedView in = self.input_region(0, source_box(box));
          self.submit(kernels::CopyTask{{in.data, in.dtype, box.shape, permuted(in.strides)}, out});
        });
  }

 private:
  int source_axis(int axis, int rank) const {
    return perm.empty() ? rank - 1 - axis : static_cast<int>(order_[axis]);
  }

  Shape permuted(const Shape& in) const {
    Shape out = in;
    for (int axis = 0; axis < in.rank(); ++axis) {
      out[axis] = in[source_axis(axis, in.rank())];
    }
    return out;
  }

  Box source_box(const Box& box) const {
    Box source = box;
    for (int axis = 0; axis < box.shape.rank(); ++axis) {
      const int from = source_axis(axis, box.shape.rank());
      source.start[from] = box.start[axis];
      source.shape[from] = box.shape[axis];
    }
    return source;
  }

  Shape order_;
};

template OperatorSchema schema_of<Transpose>(std::string_view);

}  // namespace stoker::operators
