#include <stoker/pipeline/gpu_decoding.h>
#include <stoker/pipeline/placement.h>

#include <algorithm>

namespace stoker {
namespace {

/// The name of the per-sample argument that is the node's input `index`.
std::string_view argument_at(const Node& node, int index) {
  int input = node.positional_inputs;
  const auto is_it = [&](const Argument& argument) {
    return argument.value.node() != nullptr && input++ == index;
  };
  return std::ranges::find_if(node.arguments, is_it)->name;
}

}  // namespace

std::span<const EnumName> enum_names(DeviceChoice /*unused*/) {
  static constexpr EnumName kNames[] = {
      {DeviceChoice::Cpu, "cpu"}, {DeviceChoice::Gpu, "gpu"}, {DeviceChoice::Mixed, "mixed"}};
  return kNames;
}

Placement::Placement(const Node& node, std::span<const Device> devices,
                     std::optional<DeviceChoice> choice, bool names_indices)
    : moves(devices.size()), mismatches(devices.size()) {
  const OperatorSchema& schema = *node.schema;
  const auto where = [&](int index) {
    const Device device = devices[index];
    return concat("input ", index, " is on ",
                  names_indices || !device.is_gpu() ? to_string(device) : "gpu");
  };
  const std::string_view to_gpu = names_indices ? ".to(\"gpu\")" : ".gpu()";
  const std::string_view to_cpu = names_indices ? ".to(\"cpu\")" : ".cpu()";

  std::vector<int> host_operands;
  std::optional<int> gpu_operand;
  for (int index = 0; index < std::ssize(devices); ++index) {
    const bool is_on_gpu = devices[index].is_gpu();
    if (index >= node.positional_inputs && is_on_gpu) {
      throw ArgumentError("argument '", argument_at(node, index),
                          "' is on the GPU, but arguments are read on the CPU; call ", to_cpu,
                          " on it");
    }
    if (schema.reads_on_host(index, node.positional_inputs)) {
      moves[index] = is_on_gpu ? Move::Download : Move::None;
      continue;
    }
    if (is_on_gpu && !gpu_operand) {
      input_device = devices[index];
    }
    if (index == schema.unread_input) {
      continue;
    }
    if (!is_on_gpu) {
      host_operands.push_back(index);
    } else if (!gpu_operand) {
      gpu_operand = index;
    } else if (devices[index] != devices[*gpu_operand]) {
      throw ArgumentError(where(*gpu_operand), ", but ", where(index),
                          "; move one to the other's device with .to()");
    }
  }

  require(choice != DeviceChoice::Mixed || schema.allows_mixed,
          R"('device' is "mixed", which only decoders take; use "cpu" or "gpu")");
  require(choice == DeviceChoice::Mixed || !gives_packets(node), "'", kDecodeOnGpu,
          R"(' works only in a pipeline, with device="mixed")");
  const bool wants_gpu = choice ? choice != DeviceChoice::Cpu : input_device.is_gpu();
  runs_on_gpu = wants_gpu && schema.runs_on_gpu;
  if (!runs_on_gpu && gpu_operand) {
    throw ArgumentError(where(*gpu_operand), ", but ",
                        wants_gpu ? "this operator runs only on the CPU" : "'device' is \"cpu\"",
                        "; call ", to_cpu, " on the input");
  }
  if (!runs_on_gpu) {
    // Sources and random numbers are made on the CPU, which gives both devices the same values.
    uploads_outputs = wants_gpu;
    require(!wants_gpu || schema.min_inputs == 0 || schema.is_random || schema.allows_mixed,
            "this operator runs only on the CPU; leave 'device' out, and call ", to_gpu,
            " on its output");
    return;
  }
  for (const int index : host_operands) {
    moves[index] = choice || !gpu_operand ? Move::Upload : Move::UploadParameter;
    if (moves[index] == Move::UploadParameter) {
      mismatches[index] = concat(where(*gpu_operand), ", but ", where(index), "; call ", to_gpu,
                                 " on input ", index, ", or ", to_cpu, " on input ", *gpu_operand);
    }
  }
}

}  // namespace stoker
