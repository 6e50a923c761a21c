#include <stoker/core/error_context.h>
#include <stoker/pipeline/conditional.h>
#include <stoker/pipeline/feed_arguments.h>
#include <stoker/pipeline/gpu_decoding.h>
#include <stoker/pipeline/node.h>
#include <stoker/pipeline/object_layout.h>
#include <stoker/pipeline/registry.h>
#include <stoker/pipeline/serialization.h>
#include <stoker/pipeline/trusted_serialization.h>

#include <zlib.h>

#include <algorithm>
#include <bit>
#include <set>

#include "pipeline.pb.h"

namespace stoker {
namespace {

namespace format = stoker_format;

static_assert(std::endian::native == std::endian::little, "tensors are stored as they are held");

constexpr std::string_view kFormatName = "stoker.pipeline";
constexpr uint32_t kVersion = 1;
constexpr size_t kMaxBytes = (size_t{1} << 31) - 1024;  // Protocol Buffers stop at 2 GiB.

uint32_t checksum(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

class Writer {
 public:
  void write(const Graph& graph, format::Pipeline& out) {
    for (const Graph::Entry& entry : graph.entries) {
      format::Node& node = *out.add_nodes();
      write(*entry.node, node);
      node.set_draw_index(entry.draw_index);
      numbers_.emplace(entry.node.get(), numbers_.size());
    }
    for (const DataNode& output : graph.outputs) {
      write(output, *out.add_outputs());
    }
  }

 private:
  void write(const Node& node, format::Node& out) const {
    out.set_operator_name(node.schema->name);
    out.set_origin(node.origin);
    for (int input = 0; input < node.positional_inputs; ++input) {
      write(node.inputs[input], *out.add_inputs());
    }
    for (const Argument& argument : node.arguments) {
      write(argument, *out.add_arguments());
    }
    if (node.guard) {
      write({std::string(kGuardArgument), *node.guard}, *out.add_arguments());
    }
    if (!node.name.empty()) {
      write({"name", node.name}, *out.add_arguments());
    }
    if (node.seed) {
      write({"seed", *node.seed}, *out.add_arguments());
    }
    if (gives_packets(node)) {
      write({"device", "mixed"}, *out.add_arguments());
    } else if (node.is_on_gpu || std::ranges::any_of(node.inputs, &DataNode::is_on_gpu)) {
      write({"device", node.is_on_gpu ? "gpu" : "cpu"}, *out.add_arguments());
    }
    if (node.preserve) {
      write({"preserve", true}, *out.add_arguments());
    }
  }

  void write(const DataNode& data, format::Output& out) const {
    out.set_node(numbers_.at(data.producer().get()));
    out.set_index(data.output());
  }

  void write(const Argument& argument, format::Argument& out) const {
    out.set_name(argument.name);
    const Constant* constant = argument.value.constant();
    if (constant == nullptr) {
      write(*argument.value.node(), *out.mutable_per_sample());
    } else if (const auto* text = std::get_if<std::string>(constant)) {
      out.set_text(*text);
    } else if (const auto* texts = std::get_if<std::vector<std::string>>(constant)) {
      out.mutable_texts()->mutable_items()->Add(texts->begin(), texts->end());
    } else {
      const ConstTensorView values = std::get<Tensor>(*constant).view();
      format::Tensor& numbers = *out.mutable_numbers();
      numbers.set_dtype(std::string(to_string(values.dtype)));
      numbers.mutable_shape()->Add(values.shape.begin(), values.shape.end());
      numbers.set_data(
          std::string(reinterpret_cast<const char*>(values.data), values.size_bytes()));
    }
  }

  std::map<const Node*, uint32_t> numbers_;
};

void check_is_native(const OperatorSchema& schema) {
  require(schema.create()->kind() != OperatorKind::External, "'", schema.name,
          "' stands for Python code, which is never stored; serialize the pipeline with an "
          "external_source in its place");
}

void check_unpickles_nothing(const Node& node) {
  if (node.schema->create()->kind() == OperatorKind::Feed) {
    require(node.instantiate()->feed_arguments()->layout.names() != kObjectLayout, node.label(),
            " would have what it is fed unpickled; serialize it with another 'layout'");
  }
}

/// Makes the nodes as a program would, so that they pass the same checks.
class Reader {
 public:
  Reader(const Registry& registry, bool is_trusted)
      : registry_(registry), is_trusted_(is_trusted) {}

  Graph read(const format::Pipeline& stored) {
    for (const format::Node& node : stored.nodes()) {
      std::vector<DataNode> inputs;
      for (const format::Output& input : node.inputs()) {
        inputs.push_back(read(input));
      }
      Arguments arguments;
      for (const format::Argument& argument : node.arguments()) {
        arguments.push_back({argument.name(), read(argument)});
      }
      const OperatorSchema& schema = registry_.find(node.operator_name());
      if (!is_trusted_) {
        check_is_native(schema);
      }
      DataNode output =
          make_node(schema, std::move(inputs), std::move(arguments), node.origin()).front();
      if (schema.allows_mixed && output.producer()->schema == &unpack_schema()) {
        // The nodes that follow a decoder's own are stored too.
        output = DataNode(output.producer()->inputs[PacketPorts::kHeader]);
      }
      const Node& made = *output.producer();
      if (!is_trusted_) {
        check_unpickles_nothing(made);
      }
      require(made.schema->name == node.operator_name() &&
                  std::ranges::all_of(made.inputs,
                                      [&](const DataNode& input) {
                                        return listed_.contains(input.producer().get());
                                      }),
              made.label(), " is stored without the transfers between devices that it needs");
      listed_.insert(&made);
      graph_.entries.push_back({output.producer(), node.draw_index()});
    }
    for (const format::Output& output : stored.outputs()) {
      graph_.outputs.push_back(read(output));
    }
    return std::move(graph_);
  }

 private:
  DataNode read(const format::Output& stored) const {
    const bool exists =
        stored.node() < graph_.entries.size() &&
        std::cmp_less(stored.index(), graph_.entries[stored.node()].node->output_count);
    require(exists, "it refers to output ", stored.index(), " of node ", stored.node(),
            ", which does not come before it");
    return {graph_.entries[stored.node()].node, static_cast<int>(stored.index())};
  }

  ArgumentValue read(const format::Argument& stored) const {
    switch (stored.value_case()) {
      case format::Argument::kNumbers:
        return read(stored.numbers());
      case format::Argument::kText:
        return stored.text();
      case format::Argument::kTexts:
        return std::vector<std::string>(stored.texts().items().begin(),
                                        stored.texts().items().end());
      case format::Argument::kPerSample:
        return read(stored.per_sample());
      default:
        throw ArgumentError("the argument '", stored.name(), "' has no value");
    }
  }

  static Tensor read(const format::Tensor& stored) {
    DType dtype{};
    read_constant(stored.dtype(), dtype);
    const std::string& data = stored.data();
    const ConstTensorView values{reinterpret_cast<const std::byte*>(data.data()), dtype,
                                 Shape(std::span(stored.shape().data(), stored.shape().size()))};
    require(values.size_bytes() == std::ssize(data), "a ", dtype, " array of shape ", values.shape,
            " has ", data.size(), " bytes");
    require(dtype != DType::Bool || std::ranges::all_of(data, [](char c) { return (c & ~1) == 0; }),
            "a bool is neither 0 nor 1");
    return Tensor::copy_of(values);
  }

  const Registry& registry_;
  bool is_trusted_;
  Graph graph_;
  std::set<const Node*> listed_;
};

format::Pipeline open_envelope(std::string_view bytes) {
  require(!bytes.empty(), "it is empty");
  require(bytes.substr(std::min<size_t>(2, bytes.size())).starts_with(kFormatName),
          "it is not a Stoker pipeline; make one with serialize() (DALI's own format is not read)");
  format::Envelope envelope;
  const bool parsed = bytes.size() < kMaxBytes + 512 &&
                      envelope.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
  require(!parsed || envelope.version() <= kVersion, "it has format version ", envelope.version(),
          ", but this Stoker reads up to ", kVersion, "; upgrade Stoker");
  format::Pipeline stored;
  require(parsed && envelope.version() > 0 && !envelope.pipeline().empty() &&
              envelope.checksum() == checksum(envelope.pipeline()) &&
              stored.ParseFromString(envelope.pipeline()),
          "it is damaged or cut short; copy or serialize it again");
  return stored;
}

PipelineOptions read_options(const format::Pipeline& stored) {
  require(stored.on_error() <= static_cast<uint32_t>(OnError::Substitute),
          "its 'on_error' is not known; upgrade Stoker");
  PipelineOptions options{stored.batch_size(), stored.num_threads()};
  options.prefetch_queue_depth = stored.prefetch_queue_depth();
  options.on_error = static_cast<OnError>(stored.on_error());
  if (stored.has_seed()) {
    options.seed = stored.seed();
  }
  if (stored.has_device_id()) {
    options.device_id = stored.device_id();
  }
  if (stored.has_max_bad_samples()) {
    options.max_bad_samples = stored.max_bad_samples();
  }
  return options;
}

PipelineDefinition read_definition(std::string_view bytes, const Registry& registry,
                                   bool is_trusted) {
  try {
    const format::Pipeline stored = open_envelope(bytes);
    return {Reader(registry, is_trusted).read(stored), read_options(stored)};
  } catch (...) {
    rethrow_with_context("cannot load the serialized pipeline");
  }
}

}  // namespace

std::string serialize(const PipelineDefinition& definition) {
  const PipelineOptions& options = definition.options;
  format::Pipeline stored;
  stored.set_batch_size(options.batch_size);
  stored.set_num_threads(options.num_threads);
  stored.set_prefetch_queue_depth(options.prefetch_queue_depth);
  stored.set_on_error(static_cast<uint32_t>(options.on_error));
  stored.set_max_bad_samples(options.max_bad_samples);
  if (options.seed) {
    stored.set_seed(*options.seed);
  }
  if (options.device_id) {
    stored.set_device_id(*options.device_id);
  }
  Writer().write(definition.graph, stored);
  require(stored.ByteSizeLong() <= kMaxBytes,
          "the pipeline is over the 2 GiB that can be serialized; move long lists into files");

  format::Envelope envelope;
  envelope.set_format(std::string(kFormatName));
  envelope.set_version(kVersion);
  envelope.set_pipeline(stored.SerializeAsString());
  envelope.set_checksum(checksum(envelope.pipeline()));
  return envelope.SerializeAsString();
}

PipelineDefinition deserialize(std::string_view bytes, const Registry& registry) {
  return read_definition(bytes, registry, /*is_trusted=*/false);
}

PipelineDefinition deserialize_trusted(std::string_view bytes, const Registry& registry) {
  return read_definition(bytes, registry, /*is_trusted=*/true);
}

}  // namespace stoker
