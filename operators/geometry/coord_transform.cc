#include <stoker/kernels/points/points.h>
#include <stoker/operators/define.h>
#include <stoker/operators/transforms/frame_values.h>

namespace stoker::operators {

struct CoordTransform {
  PerSample<Tensor> factors;
  PerSample<std::vector<float>> offsets;
  PerSample<Tensor> both;
  DType dtype = DType::Float32;

  static void describe(Schema<CoordTransform>& schema) {
    schema
        .doc(
            "Replaces each point p with M p + T, computed in float32. If an argument has a value "
            "for each frame and the input is no sequence, the output gains an axis of frames.")
        .gpu()
        .input("points", "The last axis holds from 1 to 6 coordinates, or a pixel's channels.")
        .arg("M", &CoordTransform::factors,
             "A matrix with a row for each output coordinate, or its values in a list, or a single "
             "factor. By default the identity.")
        .arg("T", &CoordTransform::offsets, "An offset for each output coordinate, or one for all.")
        .arg("MT", &CoordTransform::both,
             "Instead of `M` and `T`, a matrix with `T` as its last column, such as `transforms` "
             "return.")
        .arg("dtype", &CoordTransform::dtype, "The output's dtype.");
  }

  void validate() const {
    require(!both.given() || !(factors.given() || offsets.given()),
            "'MT' holds both 'M' and 'T'; leave out either it or them");
  }

  TensorSpec infer(const InputSpecs& inputs) const {
    TensorSpec spec = inputs[0];
    const int64_t columns = coordinates_of(spec.shape, spec.layout);
    const TensorSpec node = matrix().is_constant() ? TensorSpec() : inputs[matrix()];
    const int64_t rows = rows_of(matrix_shape(node.shape, is_sequence(node.layout)), columns);
    if (rows != kUnknownExtent && offsets.is_constant()) {
      check_offsets(offsets.constant(), rows);
    }
    spec.dtype = dtype;
    spec.shape[spec.rank() - 1] = rows;
    if (!is_sequence(spec.layout) && has_any_sequence(inputs, arguments())) {
      spec.shape.insert(0, kUnknownExtent);
      spec.layout = spec.layout.empty() ? Layout() : Layout(concat('F', spec.layout.names()));
    }
    return spec;
  }

  void run(Sample& sample) const {
    const Layout& layout = sample.input_spec(0).layout;
    Shape shape = sample.input_shape(0);
    const int64_t columns = coordinates_of(shape, layout);
    const std::optional<int64_t> frames = common_frame_count(sample, arguments());
    const Shape node = matrix().is_constant() ? Shape() : sample.input_shape(matrix().input());
    const int64_t rows = rows_of(matrix_shape(node, matrix().is_per_frame(sample)), columns);
    shape[shape.rank() - 1] = rows;
    if (frames && !is_sequence(layout)) {
      shape.insert(0, *frames);
    }
    const TensorView out = sample.output(0, shape);
    if (out.size() == 0) {
      return;
    }
    for_each_frame(sample, frames ? std::optional(shape[0]) : std::nullopt,
                   [&](const Frame& frame) {
                     frame.submit(kernels::TransformPointsTask{map_for(frame, rows, columns),
                                                               frame.input(0), frame.of(out)});
                   });
  }

 private:
  static constexpr int kMost = kernels::PointMap::kMaxCoordinates;

  static int64_t coordinates_of(const Shape& shape, const Layout& layout) {
    const int64_t count =
        shape.rank() > (is_sequence(layout) ? 1 : 0) ? shape[shape.rank() - 1] : 0;
    require(count != 0 && count <= kMost, "the input's last axis must hold from 1 to ", kMost,
            " coordinates, but its shape is ", shape, "; reshape it to (points, coordinates)");
    return count;
  }

  std::array<const PerSampleBase*, 3> arguments() const { return {&factors, &offsets, &both}; }
  const PerSample<Tensor>& matrix() const { return both.given() ? both : factors; }

  /// That of one frame's matrix, given that of the node that makes it, if one does.
  Shape matrix_shape(const Shape& node, bool is_per_frame) const {
    if (matrix().given() && matrix().is_constant()) {
      return matrix().constant().shape();
    }
    return node.slice(is_per_frame ? 1 : 0, node.rank());
  }

  /// Any extent may be unknown, and then so may the result.
  int64_t rows_of(const Shape& given, int64_t columns) const {
    if (given.is_known() && given.volume() == 1) {
      return columns;
    }
    const char* name = both.given() ? "'MT'" : "'M'";
    require(given.rank() <= 2, name, " must be a matrix, a list or a number, but has the shape ",
            given, "; for a value for each frame, use per_frame");
    if (!given.is_known() || columns == kUnknownExtent) {
      return given.rank() == 2 && given[0] > 1 ? given[0] : kUnknownExtent;
    }
    const int64_t width = columns + (both.given() ? 1 : 0);
    const int64_t rows = given.volume() / width;
    require(given.rank() == 2 ? given[1] == width : given[0] % width == 0, name, " needs ", width,
            " columns for points of ", columns, " coordinates, but has the shape ", given);
    require(rows >= 1 && rows <= kMost, name, " must have from 1 to ", kMost, " rows, but has ",
            rows);
    return rows;
  }

  static void check_offsets(std::span<const float> values, int64_t rows) {
    require(values.size() <= 1 || std::ssize(values) == rows,
            "'T' must have one value, or one for ", "each of the output's ", rows,
            " coordinates, but is ", values);
  }

  kernels::PointMap map_for(const Frame& frame, int64_t rows, int64_t columns) const {
    const ConstTensorView given = matrix()(frame);
    const std::span<const float> shifts = offsets(frame);
    check_offsets(shifts, rows);
    const int64_t width = columns + (both.given() ? 1 : 0);
    kernels::PointMap map;
    for (int row = 0; row < rows; ++row) {
      if (!shifts.empty()) {
        map.offsets[row] = shifts[shifts.size() == 1 ? 0 : row];
      }
      if (given.size() <= 1) {
        map.factors[row][row] = matrix().given() ? given.get<float>(0) : 1;
        continue;
      }
      for (int column = 0; column < width; ++column) {
        float& entry = column < columns ? map.factors[row][column] : map.offsets[row];
        entry = given.get<float>(row * width + column);
      }
    }
    return map;
  }
};

template OperatorSchema schema_of<CoordTransform>(std::string_view);

}  // namespace stoker::operators
