#include <stoker/core/random.h>
#include <stoker/pipeline/serialization.h>

#include <zlib.h>

#include "pipeline/test_operators.h"
#include "support/errors.h"

namespace stoker::testing {
namespace {

using ::testing::ElementsAre;

auto refuses(std::string_view name, const std::vector<DataNode>& inputs,
             const Arguments& arguments) {
  return [=] { call(name, inputs, arguments); };
}

TEST(Graph, WrongCallsFailWhereTheyAreMade) {
  const DataNode x = call("draw");
  EXPECT_THAT(refuses("add", {x}, {{"amuont", 1}}),
              throws<ArgumentError>("add (test:1): there is no argument", "did you mean 'amount'"));
  EXPECT_THAT(refuses("ad", {x}, {}), throws<ArgumentError>("did you mean 'add'"));
  EXPECT_THAT(refuses("add", {}, {}), throws<ArgumentError>("takes 1 input, but got 0"));
  EXPECT_THAT(refuses("counter", {}, {}), throws<ArgumentError>("'size' is required"));
  EXPECT_THAT(refuses("counter", {}, {{"size", x}}), throws<ArgumentError>("'size'", "per sample"));
  EXPECT_THAT(refuses("add", {x}, {{"amount", 1.5}}), throws<ArgumentError>("whole number", "1.5"));
  EXPECT_THAT(refuses("add", {x}, {{"amount", 1e30}}), throws<ArgumentError>("1e+30"));
  EXPECT_THAT(refuses("add", {x}, {{"amount", "2"}}), throws<ArgumentError>("string \"2\""));
  EXPECT_THAT(refuses("add", {x}, {{"amount", {1, 2}}}), throws<ArgumentError>("one number"));
  EXPECT_THAT(refuses("add", {x}, {{"amount", 1}, {"amount", 2}}), throws<ArgumentError>("twice"));
  EXPECT_THAT(refuses("head", {x}, {}), throws<ArgumentError>("expected one axis"));
  EXPECT_THAT(refuses("counter", {}, {{"size", 1}, {"shard_id", 1}}),
              throws<ArgumentError>("'shard_id' must be from 0 to 0"));
}

TEST(Graph, WrongPipelinesFailWhenBuilt) {
  const auto build = [](const std::vector<DataNode>& outputs, PipelineOptions options) {
    return [=] { return Pipeline(outputs, options).options(); };
  };
  const auto named = [] { return call("feed", {}, {{"name", "x"}}); };
  EXPECT_THAT(build({}, {1}), throws<ArgumentError>("no outputs"));
  EXPECT_THAT(build({call("draw")}, {}), throws<ArgumentError>("'batch_size'"));
  EXPECT_THAT(build({call("draw")}, {1, 5000}), throws<ArgumentError>("'num_threads'", "1024"));
  EXPECT_THAT(build({named(), named()}, {1}), throws<ArgumentError>("name 'x' is already"));
  EXPECT_THAT(build({call("counter", {}, {{"size", 0}})}, {1}),
              throws<ArgumentError>("no samples"));
}

TEST(Graph, TheLongestChainRunsAndALongerOneIsRefused) {
  DataNode node = call("counter", {}, {{"size", 2}});
  for (int depth = 1; depth < Node::kMaxDepth; ++depth) {
    node = call("fail_on", {node}, {{"multiple", 9}});
  }
  EXPECT_THAT(flat(Pipeline({node}, {2, 1}).run()[0]), ElementsAre(0, 1));
  EXPECT_THAT(refuses("add", {node}, {}), throws<ArgumentError>("more than 4096 operators"));
}

TEST(Graph, AnUnusedNodeRunsOnlyIfPreserved) {
  const auto run = [](bool preserve) {
    const DataNode index = call("counter", {}, {{"size", 2}});
    const std::vector unused{call("fail_on", {index}, {{"preserve", preserve}})};
    return flat(Pipeline(Graph::collect({index}, unused), {2}).run()[0]);
  };
  EXPECT_THAT(run(false), ElementsAre(0, 1));
  EXPECT_THAT([&] { run(true); }, throws<DataError>("record 1"));
}

Pipeline example() {
  const std::vector unused{call("draw")};
  const Arguments reading{{"size", 30}, {"random_shuffle", true}, {"name", "data"}, {"seed", 2}};
  const DataNode index = call("counter", {}, reading);
  return {Graph::collect({call("add", {index}, {{"amount", call("draw")}})}, unused), {4}};
}

Pipeline load(std::string_view bytes) {
  PipelineDefinition definition = deserialize(bytes, test_registry());
  return {std::move(definition.graph), definition.options};
}

TEST(Serialization, ALoadedPipelineGivesTheSameOutputAndBytes) {
  Pipeline original = example();
  Pipeline loaded = load(original.serialize());
  EXPECT_EQ(take(loaded, 20), take(original, 20));
  EXPECT_EQ(loaded.epoch_size("data"), 30);
  EXPECT_EQ(loaded.serialize(), original.serialize());
}

TEST(Serialization, EveryTruncationAndEveryFlippedBitIsRefused) {
  const std::string bytes = example().serialize();
  for (size_t position = 0; position < bytes.size(); ++position) {
    EXPECT_THROW(load(bytes.substr(0, position)), ArgumentError) << position;
    std::string altered = bytes;
    altered[position] = static_cast<char>(altered[position] ^ (1 << position % 8));
    EXPECT_THROW(load(altered), ArgumentError) << position;
  }
}

TEST(Serialization, SaysWhatIsWrong) {
  std::string bytes = example().serialize();
  EXPECT_THAT([] { load("<html>"); }, throws<ArgumentError>("not a Stoker pipeline"));
  EXPECT_THAT([&] { load(bytes.substr(0, 40)); }, throws<ArgumentError>("cut short"));
  EXPECT_THAT([&] { deserialize(bytes, Registry()); },
              throws<ArgumentError>("no operator 'counter'"));
  bytes[18] = 2;  // The version follows the format's name.
  EXPECT_THAT([&] { load(bytes); }, throws<ArgumentError>("version 2", "upgrade"));
}

TEST(Serialization, AlteredContentWithAValidChecksumLoadsOrIsRefused) {
  const std::string bytes = example().serialize();
  const size_t start = 20 + (static_cast<uint8_t>(bytes[20]) < 128 ? 1 : 2);
  const size_t size = bytes.size() - 5 - start;
  int loaded = 0;
  int refused = 0;
  for (int round = 0; round < 2000; ++round) {
    Rng rng(1, round);
    std::string altered = bytes;
    altered[start + rng.below(size)] = static_cast<char>(rng.below(round % 2 == 0 ? 8 : 256));
    const uint32_t checksum = crc32_z(0, reinterpret_cast<const Bytef*>(&altered[start]), size);
    std::copy_n(reinterpret_cast<const char*>(&checksum), 4, altered.end() - 4);
    try {
      load(altered);
      ++loaded;
    } catch (const ArgumentError&) {
      ++refused;
    }
  }
  EXPECT_GT(loaded, 100);
  EXPECT_GT(refused, 100);
}

TEST(TensorList, GathersSamplesThatLieApartAndRefusesRaggedOnes) {
  const TensorList apart({scalars({1})[0], scalars({2})[0]});
  EXPECT_FALSE(apart.is_contiguous());
  EXPECT_THAT(apart.as_tensor().values<int64_t>(), ElementsAre(1, 2));

  const TensorList ragged =
      TensorList::allocate(DType::Int8, std::vector<Shape>{{2, 3}, {4, 3}}, "HW");
  EXPECT_EQ(ragged.spec().shape, (Shape{kUnknownExtent, 3}));
  EXPECT_TRUE(ragged.is_contiguous());
  EXPECT_THAT([&] { ragged.as_tensor(); }, throws<ArgumentError>("(2, 3)", "sample 1 has (4, 3)"));
  EXPECT_THAT(([&] { return TensorList({apart[0], ragged[0]}); }),
              throws<ArgumentError>("one dtype"));
}

}  // namespace
}  // namespace stoker::testing
