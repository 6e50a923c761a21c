#include <stoker/operators/define.h>
#include <stoker/operators/geometry/warp_arguments.h>

namespace stoker::operators {

struct Rotate : WarpArguments {
  PerSample<float> angle;
  PerSample<std::vector<float>> axis;
  bool keep_size = false;

  static void describe(Schema<Rotate>& schema) {
    schema.doc(
        "Rotates images or volumes about their centre. By default the output is just large enough "
        "for all of the input, in every frame.");
    WarpArguments::describe(schema);
    schema
        .required_arg("angle", &Rotate::angle,
                      "In degrees: anticlockwise as an image is shown, and for a volume, about "
                      "`axis` by the right-hand rule. It may have a value for each frame.")
        .arg("axis", &Rotate::axis,
             "A direction (x, y, z) of any length, which volumes need and images ignore. It may "
             "have a value for each frame.")
        .arg("keep_size", &Rotate::keep_size, "Keep the input's size, unless `size` is given.");
  }

  TensorSpec infer(const TensorSpec& in) const {
    const bool is_volume = WarpedAxes(in).count == 3;
    require(!is_volume || axis.given(), "a volume turns about an axis; give 'axis' as (x, y, z)");
    if (angle.is_constant()) {
      Affine::rotation(angle.constant());
    }
    if (is_volume && axis.is_constant()) {
      Affine::rotation(0, axis.constant());
    }
    return warped_spec(in, keep_size);
  }

  void run(Sample& sample) const {
    const WarpedAxes axes(sample.input_spec(0));
    const bool is_volume = axes.count == 3;
    const bool is_per_frame = angle.is_per_frame(sample) || axis.is_per_frame(sample);
    const Shape in_extents = axes.extents_of(sample.input_shape(0));
    std::optional<Shape> extents = given_extents(sample, axes);
    if (!extents && !keep_size && sample.input_shape(0).volume() > 0) {
      RotatedCanvas canvas(in_extents);
      for_each_distinct_frame(sample, is_per_frame, [&](const Frame& frame) {
        canvas.include(angle(frame), axis(frame));
      });
      extents = canvas.extents();
    }
    const Shape out_extents = extents.value_or(in_extents);
    output_warped(sample, axes, out_extents, is_per_frame, [&](const Frame& frame) {
      // An image's y axis points down, so anticlockwise is already the way back.
      const Affine back =
          is_volume ? Affine::rotation(-angle(frame), axis(frame)) : Affine::rotation(angle(frame));
      return back.taking(center_of(out_extents), center_of(in_extents));
    });
  }
};

template OperatorSchema schema_of<Rotate>(std::string_view);

}  // namespace stoker::operators
