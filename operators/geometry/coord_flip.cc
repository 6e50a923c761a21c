#include <stoker/kernels/points/points.h>
#include <stoker/operators/define.h>

namespace stoker::operators {

struct CoordFlip {
  PerSample<bool> flip_x = true;
  PerSample<bool> flip_y = false;
  PerSample<bool> flip_z = false;
  PerSample<float> center_x = 0.5F;
  PerSample<float> center_y = 0.5F;
  PerSample<float> center_z = 0.5F;
  Layout layout;

  static void describe(Schema<CoordFlip>& schema) {
    schema.doc("Mirrors points: a coordinate c that is flipped becomes 2 * center - c.")
        .gpu()
        .input("points", "float32. The last axis holds one, two or three coordinates.")
        .arg("flip_x", &CoordFlip::flip_x, "Flip the horizontal coordinate.")
        .arg("flip_y", &CoordFlip::flip_y, "Flip the vertical one, if the points have it.")
        .arg("flip_z", &CoordFlip::flip_z, "Flip the depth, if the points have it.")
        .arg("center_x", &CoordFlip::center_x, "The x that stays in place.")
        .arg("center_y", &CoordFlip::center_y, "The y that stays in place.")
        .arg("center_z", &CoordFlip::center_z, "The z that stays in place.")
        .arg("layout", &CoordFlip::layout,
             R"(The order of the coordinates; by default "xyz". Spare letters are ignored.)");
  }

  void validate() const {
    for (int index = 0; index < layout.size(); ++index) {
      require(Layout("xyz").contains(layout[index]) && layout.find(layout[index]) == index,
              "'layout' may have each of the letters x, y and z once, but is ", layout);
    }
  }

  TensorSpec infer(const TensorSpec& in) const {
    require(in.dtype == DType::Float32, "the points must be float32, but are ", in.dtype,
            "; cast them");
    checked_coordinates(in.shape);
    return {in.dtype, in.shape};
  }

  void run(Sample& sample) const {
    const ConstTensorView in = sample.input(0);
    const int64_t coordinates = checked_coordinates(in.shape);
    const bool flips[] = {flip_x(sample), flip_y(sample), flip_z(sample)};
    const float centers[] = {center_x(sample), center_y(sample), center_z(sample)};
    kernels::PointMap map;
    for (int index = 0; index < coordinates; ++index) {
      const int axis = layout.empty() ? index : layout[index] - 'x';
      map.factors[index][index] = flips[axis] ? -1 : 1;
      map.offsets[index] = flips[axis] ? 2 * centers[axis] : 0;
    }
    sample.submit(kernels::TransformPointsTask{map, in, sample.output(0, in.shape)});
  }

 private:
  int64_t checked_coordinates(const Shape& shape) const {
    const int64_t count = shape.rank() > 0 ? shape[shape.rank() - 1] : 0;
    require(count != 0 && count <= 3, "the input's last axis must hold 1, 2 or 3 coordinates, but ",
            "its shape is ", shape, "; reshape it to (points, coordinates)");
    require(layout.empty() || count <= layout.size(), "'layout' is ", layout,
            ", but the points have ", count, " coordinates");
    return count;
  }
};

template OperatorSchema schema_of<CoordFlip>(std::string_view);

}  // namespace stoker::operators
