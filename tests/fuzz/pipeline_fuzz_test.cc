#include <link.h>

#include "fuzz/graph_mutations.h"
#include "operators/examples.h"
#include "support/mutations.h"

namespace stoker::testing {
namespace {

constexpr const char* kFedNames[] = {"image", "matrix", "encoded", "ratio", "flag"};

/// Two batches for those inputs, the second with empty samples. Making them takes longer than most
/// operators do.
const std::vector<std::vector<TensorList>>& example_batches() {
  static const auto batches = [] {
    std::vector<DataNode> inputs;
    for (const char* name : kFedNames) {
      inputs.push_back(fn("external_source", {{"name", name}}));
    }
    Pipeline echo(inputs, {kExampleBatchSize, 1});
    feed_examples(echo, 0, /*has_empty=*/false);
    feed_examples(echo, 1, /*has_empty=*/true);
    return std::vector{echo.run(), echo.run()};
  }();
  return batches;
}

/// A sanitizer then sees an output that is smaller than its shape.
void read_whole(const TensorList& output) {
  for (const Tensor& sample : output.to({})) {
    Tensor::copy_of(sample.view());
  }
}

uint64_t libraries_ever_loaded() {
  uint64_t count = 0;
  const auto read_count = [](dl_phdr_info* library, size_t /*size*/, void* out) {
    *static_cast<uint64_t*>(out) = library->dlpi_adds;
    return 1;
  };
  dl_iterate_phdr(read_count, &count);
  return count;
}

void build_and_run(const std::string& serialized, bool by_epochs) {
  const uint64_t libraries = libraries_ever_loaded();
  const PipelineDefinition definition = deserialize(serialized, default_registry());
  EXPECT_EQ(libraries_ever_loaded(), libraries);
  Pipeline pipeline(definition.graph, definition.options);
  EXPECT_NO_THROW(deserialize(pipeline.serialize(), default_registry()));
  std::optional<Loader> loader;
  if (by_epochs) {
    loader.emplace(pipeline, LastBatch::Pad);
  }
  const auto run = [&](const std::vector<TensorList>& inputs) {
    for (size_t input = 0; input < inputs.size(); ++input) {
      pipeline.feed_input(kFedNames[input], inputs[input]);
    }
    if (!loader) {
      std::ranges::for_each(pipeline.run(), read_whole);
    } else if (const std::optional<Batch> batch = loader->next()) {
      read_whole(batch->samples(0));
    }
  };
  run(example_batches()[0]);
  succeeds([&] { run(example_batches()[1]); });  // Many operators refuse empty samples.
}

class FuzzPipeline : public ::testing::TestWithParam<std::string> {
 protected:
  FuzzPipeline() {
    static const Examples examples = all_examples();
    for (auto [entry, end] = examples.equal_range(GetParam()); entry != end; ++entry) {
      const Graph graph = make_example_graph(entry->second, folder);
      originals.push_back(unsealed(serialize({graph, {kExampleBatchSize, 1, 1}})));
    }
  }

  ExampleFolder folder;
  std::vector<format::Pipeline> originals;
};

TEST_P(FuzzPipeline, ForgedGraphsRunOrAreRefused) {
  const OperatorSchema& schema = default_registry().find(GetParam());
  const bool is_reader = schema.create()->reader_arguments() != nullptr;
  play_rounds(1 + std::ssize(schema.arguments) / 6, [&](Dice& dice) {
    // Changes that are accepted add up, and so reach what one alone cannot.
    format::Pipeline accepted = dice.pick(originals);
    for (int step = 0; step < 8; ++step) {
      format::Pipeline forged = accepted;
      mutate_graph(forged, dice);
      announce(summary(forged));
      const bool by_epochs = is_reader && dice.one_in(2);
      if (succeeds([&] { build_and_run(sealed(forged.SerializeAsString()), by_epochs); })) {
        accepted = forged;
      }
    }
    // Bytes might come to name any file, so such a graph is only loaded.
    announce("mutated bytes");
    deserialize(sealed(mutated(accepted.SerializeAsString(), dice.engine)), default_registry());
  });
}

INSTANTIATE_TEST_SUITE_P(Registry, FuzzPipeline, ::testing::ValuesIn(example_names()),
                         [](const auto& test) { return test_name(test.param); });

TEST(FuzzPipelineSetUp, ManyForgedGraphsRunAndManyAreRefused) {
  const ExampleFolder folder;
  const Example example = [](In x) { return fn("resize", x.image, {{"size", {6, 7}}}); };
  const format::Pipeline original =
      unsealed(serialize({make_example_graph(example, folder), {kExampleBatchSize, 1, 1}}));
  int64_t rounds = 0;
  const int64_t loaded = play_rounds(100, [&](Dice& dice) {
    ++rounds;
    format::Pipeline forged = original;
    mutate_graph(forged, dice);
    load_pipeline(sealed(forged.SerializeAsString()));
  });
  EXPECT_GT(loaded, rounds / 5);
  EXPECT_LT(loaded, rounds * 9 / 10);
  EXPECT_THROW(Tensor::allocate(DType::UInt8, {1 << 25}), OutOfMemoryError);
}

TEST(FuzzEnvelope, DamagedBytesAreRefused) {
  const std::string original = Pipeline({fn("random.uniform") * 2}, {4, 1, 1}).serialize();
  fuzz(original, 2000, [&](const std::string& bytes) {
    EXPECT_EQ(serialize(deserialize(bytes, default_registry())), original);
  });
}

}  // namespace
}  // namespace stoker::testing
