#include <stoker/operators/batch/frame_indices.h>
#include <stoker/operators/define.h>

namespace stoker::operators {

struct ElementExtract {
  static constexpr int64_t kMaxOutputs = 1024;

  std::vector<int64_t> element_map;

  static void describe(Schema<ElementExtract>& schema) {
    schema.doc("Returns chosen frames of each sequence, one output for each, without copying them.")
        .gpu()
        .view()
        .input("sequences", "The first axis is F, or has no name. The outputs do not have it.")
        .required_arg("element_map", &ElementExtract::element_map,
                      "The index of each output's frame, from 0.");
  }

  void validate() const {
    require(!element_map.empty() && std::ssize(element_map) <= kMaxOutputs,
            "'element_map' must have from 1 to ", kMaxOutputs, " entries, but has ",
            element_map.size());
  }

  int output_count() const { return static_cast<int>(element_map.size()); }

  std::vector<TensorSpec> infer(const TensorSpec& in) const {
    check_frame_indices("element_map", element_map, in.shape, in.layout);
    const Layout layout = in.layout.empty() ? Layout() : Layout(in.layout.names().substr(1));
    return std::vector(element_map.size(),
                       TensorSpec{in.dtype, in.shape.slice(1, in.rank()), layout});
  }

  void run(Sample& sample) const {
    const Shape shape = sample.input_shape(0);
    check_frame_indices("element_map", element_map, shape, {});
    const Shape frame = shape.slice(1, shape.rank());
    const int64_t frame_bytes = frame.volume() * size_of(sample.input_spec(0).dtype);
    for (int output = 0; output < output_count(); ++output) {
      sample.forward_input(output, 0, frame, element_map[output] * frame_bytes);
    }
  }
};

template OperatorSchema schema_of<ElementExtract>(std::string_view);

}  // namespace stoker::operators
