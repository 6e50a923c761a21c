#include <stoker/kernels/paste/layers.h>
#include <stoker/operators/define.h>
#include <stoker/operators/image/image_layout.h>
#include <stoker/operators/paste/canvas.h>
#include <stoker/operators/paste/fill_argument.h>

#include <cmath>

namespace stoker::operators {

struct Paste : FillArgument {
  PerSample<float> ratio;
  PerSample<float> paste_x = 0.5F;
  PerSample<float> paste_y = 0.5F;
  PerSample<float> min_canvas_size = 0.0F;

  static void describe(Schema<Paste>& schema) {
    schema.doc("Puts each image on a larger canvas of one colour.")
        .gpu()
        .input("images", "Any layout with the axes H and W.")
        .required_arg("ratio", &Paste::ratio,
                      "The canvas's height and width over the image's. At least 1.")
        .arg("fill_value", &Paste::fill_value, kFillDoc)
        .arg("paste_x", &Paste::paste_x, "From 0, at the left edge, to 1, at the right.")
        .arg("paste_y", &Paste::paste_y, "From 0, at the top, to 1, at the bottom.")
        .arg("min_canvas_size", &Paste::min_canvas_size, "The canvas's least height and width.")
        .hints({"n_channels"});
  }

  void validate() const {
    // A node's values are not known yet, and its constant is the default.
    check(ratio.is_constant() ? ratio.constant() : 1, min_canvas_size.constant(),
          paste_y.constant(), paste_x.constant());
  }

  TensorSpec infer(const TensorSpec& in) const {
    TensorSpec out{in.dtype, in.shape, image_layout_of(in, {"HW", "HWC", "FHWC"})};
    out.shape[out.layout.find('H')] = out.shape[out.layout.find('W')] = kUnknownExtent;
    check_fill(out);
    return out;
  }

  void run(Sample& sample) const {
    const float factor = ratio(sample);
    const float least = min_canvas_size(sample);
    check(factor, least, paste_y(sample), paste_x(sample));
    const ConstTensorView in = sample.input(0);
    const Coordinates origin = Coordinates::filled(in.shape.rank(), 0);
    Shape shape = in.shape;
    Coordinates start = origin;
    for (const auto& [name, place] : {std::pair('H', paste_y(sample)), {'W', paste_x(sample)}}) {
      const int axis = sample.output_spec(0).layout.find(name);
      const int64_t extent = in.shape[axis];
      const float wanted = std::max(factor * static_cast<float>(extent), least);
      shape[axis] = std::max(convert<int64_t>(std::floor(wanted)), extent);
      const int64_t room = shape[axis] - extent;
      start[axis] = std::min(convert<int64_t>(std::floor(place * static_cast<float>(room))), room);
    }
    check_canvas_size(shape);
    const TensorView out = sample.output(0, shape);
    const auto layers = sample.storage().allocate<kernels::PastedLayer>(2);
    layers[0] = {fill_view(sample, shape), origin};
    layers[1] = {in, start};
    sample.submit(kernels::LayersTask{layers, out});
  }

 private:
  static void check(float factor, float least, float y, float x) {
    require(factor >= 1 && std::isfinite(factor), "'ratio' must be finite and at least 1, but is ",
            factor);
    require(least >= 0 && std::isfinite(least),
            "'min_canvas_size' must be finite and at least 0, but is ", least);
    require(y >= 0 && y <= 1, "'paste_y' must be from 0 to 1, but is ", y);
    require(x >= 0 && x <= 1, "'paste_x' must be from 0 to 1, but is ", x);
  }
};

template OperatorSchema schema_of<Paste>(std::string_view);

}  // namespace stoker::operators
