#include <stoker/kernels/copy/copy_task.h>
#include <stoker/kernels/paste/grid.h>
#include <stoker/operators/define.h>
#include <stoker/operators/image/image_layout.h>

#include <cmath>

namespace stoker::operators {

struct GridMask {
  PerSample<int> tile = 100;
  PerSample<float> ratio = 0.5F;
  PerSample<float> angle = 0.0F;
  PerSample<float> shift_x = 0.0F;
  PerSample<float> shift_y = 0.0F;

  static void describe(Schema<GridMask>& schema) {
    schema.doc("Zeroes a regular grid of squares, as in GridMask (Chen et al., 2020).")
        .gpu()
        .input("images", "W must follow H. In a layout with neither, they are the first two axes.")
        .arg("tile", &GridMask::tile, "The pixels from one square's start to the next one's.")
        .arg("ratio", &GridMask::ratio, "A square's side over `tile`.")
        .arg("angle", &GridMask::angle,
             "Turns the grid anticlockwise about the first pixel, in radians.")
        .arg("shift_x", &GridMask::shift_x, "Moves the grid along its turned rows, in pixels.")
        .arg("shift_y", &GridMask::shift_y, "Moves the grid along its turned columns, in pixels.");
  }

  void validate() const {
    // A node's constant is the default.
    check(tile.constant(),
          {ratio.constant(), angle.constant(), shift_x.constant(), shift_y.constant()});
  }

  TensorSpec infer(const TensorSpec& in) const {
    row_axis(in);
    return in;
  }

  void run(Sample& sample) const {
    check(tile(sample), {ratio(sample), angle(sample), shift_x(sample), shift_y(sample)});
    const ConstTensorView in = sample.input(0);
    const TensorView out = sample.output(0, in.shape);
    if (out.size() == 0) {
      return;
    }
    const auto length = static_cast<float>(tile(sample));
    const float cosine = std::cos(angle(sample)) / length;
    const float sine = std::sin(angle(sample)) / length;
    const int rows = row_axis(sample.input_spec(0));
    sample.submit(kernels::CopyTask{in, out});
    sample.submit(kernels::ZeroGridTask{
        .data = out.data,
        .count = in.shape.slice(0, rows).volume(),
        .height = in.shape[rows],
        .width = in.shape[rows + 1],
        .pixel_bytes = in.shape.slice(rows + 2, in.shape.rank()).volume() * size_of(in.dtype),
        .first = {-shift_x(sample) / length, cosine, -sine},
        .second = {-shift_y(sample) / length, sine, cosine},
        .square = ratio(sample)});
  }

 private:
  static int row_axis(const TensorSpec& in) {
    if (in.layout.size() >= 2 && !in.layout.contains('H') && !in.layout.contains('W')) {
      return 0;
    }
    const Layout layout = image_layout_of(in, {"HW", "HWC", "FHWC"});
    require(layout.find('W') == layout.find('H') + 1,
            "W must follow H in the layout, as in \"HWC\" and \"CHW\", but it is ", layout,
            "; transpose the input");
    return layout.find('H');
  }

  static void check(int length, const std::array<float, 4>& others) {
    require(length > 0, "'tile' must be positive, but is ", length);
    constexpr std::string_view kNames[] = {"ratio", "angle", "shift_x", "shift_y"};
    for (size_t index = 0; index < others.size(); ++index) {
      require(std::isfinite(others[index]), "'", kNames[index], "' must be finite, but is ",
              others[index]);
    }
  }
};

template OperatorSchema schema_of<GridMask>(std::string_view);

}  // namespace stoker::operators
