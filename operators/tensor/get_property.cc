#include <stoker/operators/define.h>

#include <algorithm>

namespace stoker::operators {

struct GetProperty {
  std::string key;

  static void describe(Schema<GetProperty>& schema) {
    schema.doc("Gives a fact about each sample, as the bytes of a text.")
        .gpu()
        .moves_axes()
        .input("data", "Any dtype and layout.")
        .elements_unread()
        .required_arg("key", &GetProperty::key,
                      "\"source_info\", for the file or record that the sample came from, or "
                      "\"layout\". The text is empty if the sample has none.");
  }

  void validate() const {
    require(key == "source_info" || key == "layout",
            R"('key' must be "source_info" or "layout", not ")", key, '"');
  }

  static TensorSpec infer(const TensorSpec& /*in*/) { return {DType::UInt8, {kUnknownExtent}}; }

  void run(Sample& sample) const {
    const std::string_view text =
        key == "layout" ? sample.input_spec(0).layout.names() : sample.input_source(0);
    const TensorView copy = sample.storage().tensor(DType::UInt8, {std::ssize(text)});
    std::ranges::copy(std::as_bytes(std::span(text)), copy.data);
    sample.output_constant(0, copy);
  }
};

template OperatorSchema schema_of<GetProperty>(std::string_view);

}  // namespace stoker::operators
