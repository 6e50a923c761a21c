#include <stoker/core/error_context.h>
#include <stoker/core/hash.h>
#include <stoker/pipeline/mix_reader.h>
#include <stoker/pipeline/reader_arguments.h>
#include <stoker/pipeline/schema.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace stoker {
namespace {

/// Widens `common` until it also describes `own`.
void merge(TensorSpec& common, const TensorSpec& own, int source, int output) {
  require(own.dtype == common.dtype && own.rank() == common.rank() && own.layout == common.layout,
          "output ", output, " of source ", source,
          " differs from the first source's in dtype, rank or layout; mix readers of one kind");
  for (int axis = 0; axis < own.rank(); ++axis) {
    if (own.shape[axis] != common.shape[axis]) {
      common.shape[axis] = kUnknownExtent;
    }
  }
}

void check_source(const Node& node, const Operator& source, OperatorKind kind) {
  const ReaderArguments* arguments = source.reader_arguments();
  require(arguments != nullptr,
          "it is not a reader; mix the readers' own outputs, and process the result");
  require(node.inputs.empty() || is_mix(node),
          "a reader in a mix cannot have arguments that differ per sample; give constants");
  require(source.kind() == kind,
          "Python datasets can be mixed only with each other; read the other sources as datasets "
          "too");
  require(arguments->num_shards == 1 && !arguments->pad_last_batch && !node.seed &&
              !arguments->shuffle_seed && !arguments->sample_lengths,
          "a reader in a mix cannot have 'num_shards', 'pad_last_batch', 'seed', 'shuffle_seed' or "
          "'sample_lengths'; give them to the mix");
}

struct MixReader : ReaderArguments {
  std::optional<std::vector<double>> weights;
  int num_outputs = 1;

  template <class Op>
  static void describe(Schema<Op>& schema) {
    schema
        .doc(
            "Reads each sample from one of several readers, in set proportions.\n\n"
            "Each source goes through its own order again and again, wherever the mix's epochs "
            "end. By default an epoch is as long as those of the sources together. Shard the mix "
            "rather than its sources. Shuffling it shuffles them all. Its indices number the "
            "sources' samples one source after another.")
        .input("sources", "What each reader returned, which nothing else may use.")
        .variadic()
        .arg("weights", &MixReader::weights,
             "Each source's share of the samples. By default it is in proportion to its length.")
        .arg("num_outputs", &MixReader::num_outputs,
             "How many outputs each reader has. In Python it is worked out.");
    ReaderArguments::describe(schema);
  }

  void validate() const {
    require(num_outputs >= 1 && num_outputs <= OperatorSchema::kMaxInputs,
            "'num_outputs' must be from 1 to ", OperatorSchema::kMaxInputs, ", but is ",
            num_outputs);
    require(!indices && !split && !is_weighted() && !shuffle_block_size && !read_ahead,
            "a mix cannot have 'indices', 'split', 'sample_weights', 'balance_classes', "
            "'shuffle_block_size' or 'read_ahead'; give them to its sources");
    if (weights) {
      const auto is_valid = [](double weight) { return std::isfinite(weight) && weight >= 0; };
      require(std::ranges::all_of(*weights, is_valid) &&
                  std::ranges::any_of(*weights, [](double weight) { return weight > 0; }),
              "'weights' must be finite, not negative and not all 0, but are ", *weights);
    }
  }

  /// Takes the place of `prepare`.
  void take_sources(const Node& node, OperatorKind kind) {
    const int count = count_sources(node.positional_inputs);
    for (int number = 0; number < count; ++number) {
      const auto outputs =
          std::span(node.inputs).subspan(static_cast<size_t>(number) * num_outputs);
      const Node& reader = *outputs[0].producer();
      try {
        add_source(reader, kind, weights ? std::optional((*weights)[number]) : std::nullopt);
        for (int output = 0; output < num_outputs; ++output) {
          require(reader.output_count == num_outputs && outputs[output].output() == output &&
                      outputs[output].producer().get() == &reader,
                  "give all ", reader.output_count, " of its outputs, in their order");
        }
      } catch (...) {
        rethrow_with_context(concat("source ", number, ", ", reader.label()));
      }
    }
    specs_ = node.specs;
    if (specs_.empty() && kind == OperatorKind::Reader) {
      // Some readers know their outputs only once they have seen a file.
      std::vector<TensorSpec> own;
      for (const std::unique_ptr<Operator>& source : sources_) {
        std::ranges::copy(source->infer(InputSpecs({}, 0)), std::back_inserter(own));
      }
      specs_ = merged(InputSpecs(own, static_cast<int>(own.size())));
    }
  }

  int output_count() const { return num_outputs; }

  std::vector<TensorSpec> infer(const InputSpecs& inputs) const {
    return sources_.empty() ? merged(inputs) : specs_;
  }

  std::vector<TensorSpec> merged(const InputSpecs& inputs) const {
    count_sources(inputs.size());
    std::vector<TensorSpec> specs;
    for (int input = 0; input < inputs.size(); ++input) {
      if (input < num_outputs) {
        specs.push_back(inputs[input]);
      }
      merge(specs[input % num_outputs], inputs[input], input / num_outputs, input % num_outputs);
    }
    return specs;
  }

  int64_t size() const { return starts_.back(); }

  void read(Sample& sample, int64_t index) const {
    const size_t number = source_of(index);
    sources_[number]->read(sample, index - starts_[number]);
  }

 private:
  size_t source_of(int64_t index) const {
    return std::ranges::upper_bound(starts_, index) - starts_.begin() - 1;
  }

  Fetches fetch_from_sources(std::span<const int64_t> wanted) const {
    std::vector<std::vector<int64_t>> by_source(sources_.size());
    for (const int64_t index : wanted) {
      by_source[source_of(index)].push_back(index - starts_[source_of(index)]);
    }
    Fetches fetches;
    for (size_t number = 0; number < sources_.size(); ++number) {
      if (const auto& fetch_from = sources_[number]->reader_arguments()->fetch) {
        std::ranges::move(fetch_from(by_source[number]), std::back_inserter(fetches));
      }
    }
    return fetches;
  }

  int count_sources(int inputs) const {
    require(inputs % num_outputs == 0, "got ", inputs, " inputs, but each source has ", num_outputs,
            " outputs; give all outputs of each reader");
    const int count = inputs / num_outputs;
    require(!weights || std::ssize(*weights) == count, "'weights' must have one entry for each of ",
            "the ", count, " sources");
    return count;
  }

  void add_source(const Node& reader, OperatorKind kind, std::optional<double> weight) {
    const Operator& source = *sources_.emplace_back(prepare_operator(reader));
    check_source(reader, source, kind);
    require(source.size() > 0, "the dataset has no samples");
    require(source.size() <= std::numeric_limits<int64_t>::max() / 2 - size(),
            "the sources have too many samples to number");
    mixed_sources.push_back({source.reader_arguments(), source.size(), weight});
    fingerprint = derive_key(fingerprint, source.reader_arguments()->fingerprint);
    fingerprint = derive_key(fingerprint, source.size());
    if (source.reader_arguments()->fetch) {
      fetch = [this](std::span<const int64_t> wanted) { return fetch_from_sources(wanted); };
    }
    starts_.push_back(starts_.back() + source.size());
  }

  std::vector<std::unique_ptr<Operator>> sources_;
  /// Each source's first index, and then the size.
  std::vector<int64_t> starts_{0};
  std::vector<TensorSpec> specs_;
};

/// A mix of external readers, which is asked for samples in their place.
struct ExternalMix : MixReader {
  static constexpr OperatorKind kKind = OperatorKind::External;

  static std::vector<TensorSpec> infer() { return {}; }
};

constexpr std::string_view kMixName = "readers.mix";
/// Error messages leave out the underscore.
constexpr std::string_view kExternalMixName = "_readers.mix";

}  // namespace

std::vector<OperatorSchema> mix_schemas() {
  return {Schema<MixReader>::make(kMixName), Schema<ExternalMix>::make(kExternalMixName)};
}

bool is_mix(const Node& node) {
  return node.schema->name == kMixName || node.schema->name == kExternalMixName;
}

std::set<const Node*> mixed_readers(const Graph& graph) {
  std::set<const Node*> mixed;
  std::vector<DataNode> used_elsewhere = graph.outputs;
  for (const Graph::Entry& entry : graph.entries) {
    for (const DataNode& input : entry.node->inputs) {
      if (!is_mix(*entry.node)) {
        used_elsewhere.push_back(input);
      } else if (input.producer()->instantiate()->reader_arguments() != nullptr) {
        mixed.insert(input.producer().get());
      }
    }
  }
  for (const DataNode& used : used_elsewhere) {
    if (mixed.contains(used.producer().get())) {
      throw ArgumentError(used.producer()->label(),
                          ": it is a source of a mix, so nothing else can use its outputs; use "
                          "those of the mix");
    }
  }
  return mixed;
}

std::unique_ptr<Operator> prepare_operator(const Node& node) {
  std::unique_ptr<Operator> op = node.instantiate();
  if (is_mix(node)) {
    MixReader* mix = op->kind() == OperatorKind::External ? static_cast<ExternalMix*>(op->fields())
                                                          : static_cast<MixReader*>(op->fields());
    mix->take_sources(node, op->kind());
  }
  op->prepare();
  return op;
}

}  // namespace stoker
