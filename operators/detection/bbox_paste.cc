#include <stoker/operators/define.h>
#include <stoker/operators/detection/box_mover.h>

namespace stoker::operators {

struct PasteBoxes : BoxMover {
  PerSample<float> ratio;
  PerSample<float> paste_x = 0.5F;
  PerSample<float> paste_y = 0.5F;

  static void describe(Schema<PasteBoxes>& schema) {
    schema.doc("Moves boxes to where `paste` puts their image on a larger canvas.");
    describe_boxes(schema);
    schema
        .required_arg("ratio", &PasteBoxes::ratio,
                      "The canvas's sides over the image's. At least 1.")
        .arg("paste_x", &PasteBoxes::paste_x, "Where the image is, from 0 (left) to 1 (right).")
        .arg("paste_y", &PasteBoxes::paste_y, "Where the image is, from 0 (top) to 1 (bottom).");
  }

  void validate() const {
    check(ratio.is_constant() ? ratio.constant() : 1, paste_x.constant(), paste_y.constant());
  }

  void run(Sample& sample) const {
    const float times = ratio(sample);
    const float x = paste_x(sample);
    const float y = paste_y(sample);
    check(times, x, y);
    const float margin = (times - 1) / times;
    move_boxes(sample, {1 / times, x * margin}, {1 / times, y * margin});
  }

 private:
  static void check(float times, float x, float y) {
    require(times >= 1 && std::isfinite(times), "'ratio' must be finite and at least 1, but is ",
            times);
    require(x >= 0 && x <= 1, "'paste_x' must be from 0 to 1, but is ", x);
    require(y >= 0 && y <= 1, "'paste_y' must be from 0 to 1, but is ", y);
  }
};

template OperatorSchema schema_of<PasteBoxes>(std::string_view);

}  // namespace stoker::operators
