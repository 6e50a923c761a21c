#include <nlohmann/json.hpp>

#include "fuzz/rounds.h"
#include "operators/examples.h"
#include "support/mutations.h"

namespace stoker::testing {
namespace {

using Json = nlohmann::json;

/// One for each kind of order, of a dataset with seven samples.
std::vector<Arguments> sampling_arguments() {
  const std::vector<int64_t> numbers{1, 5, 2, 6, 3, 3, 4};
  return {{},
          {{"num_shards", 3}, {"shard_id", 2}},
          {{"num_shards", 2}, {"pad_last_batch", true}},
          {{"random_shuffle", true}, {"num_shards", 7}, {"shard_id", 6}},
          {{"random_shuffle", true}, {"shuffle_block_size", 2}},
          {{"random_shuffle", true}, {"samples_per_epoch", int64_t{1} << 48}},
          {{"samples_per_epoch", 3}, {"num_shards", 3}, {"split", {0.0, 0.6}}},
          {{"sample_weights", numbers}},
          {{"balance_classes", true}, {"samples_per_epoch", 1}},
          {{"sample_lengths", numbers}, {"max_tokens", 8}, {"random_shuffle", true}}};
}

Graph graph_with_any_order(const std::string& folder, Dice& dice) {
  const auto reader = [&](Arguments arguments) {
    arguments.push_back({"file_root", folder});
    return fn<2>("readers.file", std::move(arguments));
  };
  const Arguments sampling = dice.pick(sampling_arguments());
  const auto first = reader(sampling);
  const auto second = reader({{"indices", {0, 1, 2}}});
  if (dice.one_in(4)) {
    const auto mix = fn<2>("readers.mix", {first[0], first[1], second[0], second[1]},
                           {{"num_outputs", 2}, {"weights", {1, 2}}});
    return Graph::collect({mix[1]});
  }
  return Graph::collect({first[1], second[1], fn("random.uniform")});
}

std::string forged_checkpoint(const std::string& original, Dice& dice) {
  if (dice.one_in(5)) {
    return mutated(original, dice.engine);
  }
  static const Json numbers = Json::parse(
      "[0, 1, 2, 3, 6, 7, 8, -1, 2147483646, 2147483647, 2147483648, 281474976710655,"
      " 281474976710656, 4611686018427387903, 4611686018427387904, 18446744073709551615]");
  static const Json others = Json::parse(
      R"([null, true, false, 0.5, "", "-1", "wrap", "stream", "iterator", "loader", [], {}, [{}]])");
  Json stored = Json::parse(original);
  if (dice.one_in(4)) {
    stored.update({{"kind", "iterator"},
                   {"reader", dice.below(3)},
                   {"last_batch", dice.pick({"drop", "pad", "wrap", "partial"})}});
  }
  for (int changes = 1 + dice.below(2); changes > 0; --changes) {
    if (!dice.one_in(3)) {
      stored[dice.pick({"epoch", "consumed"})] = dice.pick(numbers);
      continue;
    }
    const bool has_readers = stored["readers"].is_array() && !stored["readers"].empty();
    Json& object = has_readers && dice.one_in(2) ? stored["readers"][0] : stored;
    if (!object.empty()) {
      *std::next(object.begin(), dice.below(std::ssize(object))) =
          dice.pick(dice.one_in(2) ? numbers : others);
    }
  }
  return stored.dump();
}

/// A refusal must change nothing.
template <class Runner>
void resume_from_forgery(Runner& runner, Dice& dice, FunctionRef<void()> take_step) {
  take_step();
  const std::string original = runner.checkpoint();
  const std::string forged = forged_checkpoint(original, dice);
  announce(forged);
  try {
    runner.restore(forged);
  } catch (const ArgumentError&) {
    EXPECT_EQ(runner.checkpoint(), original);
    throw;
  }
  for (int step = 0; step < 4; ++step) {
    take_step();
  }
}

TEST(FuzzCheckpoint, ForgeriesAreFollowedOrRefused) {
  const ExampleFolder folder;
  const int64_t followed = play_rounds(200, [&](Dice& dice) {
    Pipeline pipeline(graph_with_any_order(folder.path(), dice), {1 + dice.below(3), 1});
    if (dice.one_in(2)) {
      resume_from_forgery(pipeline, dice, [&] { pipeline.run(); });
      return;
    }
    Loader loader(pipeline, dice.pick({LastBatch::Partial, LastBatch::Drop, LastBatch::Pad}));
    resume_from_forgery(loader, dice, [&] { loader.next(); });
  });
  EXPECT_GT(followed, 20);
}

}  // namespace
}  // namespace stoker::testing
