#include "fuzz/stored_pipeline.h"

#include <stoker/pipeline/constant.h>
#include <zlib.h>

namespace stoker::testing {
namespace {

std::string summary(const format::Output& output) {
  return concat('%', output.node(), '.', output.index());
}

std::string summary(const format::Tensor& stored) {
  DType dtype{};
  read_constant(stored.dtype(), dtype);
  const Tensor values =
      Tensor::copy_of({reinterpret_cast<const std::byte*>(stored.data().data()), dtype,
                       Shape(std::span(stored.shape().data(), stored.shape().size()))});
  std::string text = concat(dtype, values.shape());
  for (int64_t index = 0; index < std::min<int64_t>(values.view().size(), 9); ++index) {
    text += concat(' ', values.view().get<double>(index));
  }
  return text;
}

std::string summary(const format::Argument& argument) {
  if (argument.has_numbers()) {
    return summary(argument.numbers());
  }
  if (argument.has_per_sample()) {
    return summary(argument.per_sample());
  }
  const auto& texts = argument.texts().items();
  return argument.has_texts() ? concat(std::vector<std::string>(texts.begin(), texts.end()))
                              : concat('"', argument.text(), '"');
}

}  // namespace

format::Pipeline unsealed(const std::string& serialized) {
  format::Envelope envelope;
  format::Pipeline pipeline;
  require(envelope.ParseFromString(serialized) && pipeline.ParseFromString(envelope.pipeline()),
          "it is not a pipeline");
  return pipeline;
}

std::string sealed(const std::string& contents) {
  format::Envelope envelope;
  envelope.set_format("stoker.pipeline");
  envelope.set_version(1);
  envelope.set_pipeline(contents);
  envelope.set_checksum(
      crc32_z(0, reinterpret_cast<const Bytef*>(contents.data()), contents.size()));
  return envelope.SerializeAsString();
}

std::string summary(const format::Pipeline& pipeline) {
  std::string text =
      concat("batch_size=", pipeline.batch_size(), " on_error=", pipeline.on_error(), ';');
  for (int number = 0; number < pipeline.nodes_size(); ++number) {
    const format::Node& node = pipeline.nodes(number);
    std::vector<std::string> parts;
    for (const format::Output& input : node.inputs()) {
      parts.push_back(summary(input));
    }
    for (const format::Argument& argument : node.arguments()) {
      parts.push_back(concat(argument.name(), '=', summary(argument)));
    }
    text += concat(" %", number, '=', node.operator_name(), parts);
  }
  for (const format::Output& output : pipeline.outputs()) {
    text += concat(" -> ", summary(output));
  }
  return text;
}

}  // namespace stoker::testing
