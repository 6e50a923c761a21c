#include <stoker/kernels/copy/copy_task.h>
#include <stoker/operators/define.h>
#include <stoker/operators/image/image_layout.h>

namespace stoker::operators {

struct Flip {
  PerSample<bool> horizontal = true;
  PerSample<bool> vertical = false;
  PerSample<bool> depthwise = false;

  static void describe(Schema<Flip>& schema) {
    schema.doc("Mirrors images, volumes or sequences.")
        .gpu()
        .input("images", "Any layout with the axes H and W. Without one, four axes are \"FHWC\".")
        .arg("horizontal", &Flip::horizontal, "Swap left and right.")
        .arg("vertical", &Flip::vertical, "Swap top and bottom.")
        .arg("depthwise", &Flip::depthwise, "Swap front and back, if the layout has the axis D.");
  }

  TensorSpec infer(const TensorSpec& in) const {
    return {in.dtype, in.shape, image_layout_of(in, {"HW", "HWC", "FHWC", "FDHWC"})};
  }

  void run(Sample& sample) const {
    const Shape axes = flipped_axes(sample);
    sample.output_by_region(0, sample.input_shape(0),
                            [axes](Sample& self, Box box, TensorView out) {
                              for (const int axis : axes) {
                                box.start[axis] = self.input_shape(0)[axis] - box.end(axis);
                              }
                              StridedView in = self.input_region(0, box);
                              for (const int axis : axes) {
                                in = in.flip(axis);
                              }
                              self.submit(kernels::CopyTask{in, out});
                            });
  }

 private:
  Shape flipped_axes(Sample& sample) const {
    const Layout& layout = sample.output_spec(0).layout;
    Shape axes;
    if (horizontal(sample)) {
      axes.push_back(layout.find('W'));
    }
    if (vertical(sample)) {
      axes.push_back(layout.find('H'));
    }
    if (depthwise(sample) && layout.contains('D')) {
      axes.push_back(layout.find('D'));
    }
    return axes;
  }
};

template OperatorSchema schema_of<Flip>(std::string_view);

}  // namespace stoker::operators
