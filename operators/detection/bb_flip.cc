#include <stoker/operators/define.h>
#include <stoker/operators/detection/box_mover.h>

namespace stoker::operators {

struct FlipBoxes : BoxMover {
  PerSample<bool> horizontal = true;
  PerSample<bool> vertical = false;

  static void describe(Schema<FlipBoxes>& schema) {
    schema.doc("Mirrors boxes, as `flip` does their image.");
    describe_boxes(schema);
    schema.arg("horizontal", &FlipBoxes::horizontal, "Swap left and right.")
        .arg("vertical", &FlipBoxes::vertical, "Swap top and bottom.");
  }

  void run(Sample& sample) const {
    constexpr kernels::AxisMove kMirror{.scale = -1, .offset = 1};
    constexpr kernels::AxisMove kKeep;
    move_boxes(sample, horizontal(sample) ? kMirror : kKeep, vertical(sample) ? kMirror : kKeep);
  }
};

template OperatorSchema schema_of<FlipBoxes>(std::string_view);

}  // namespace stoker::operators
