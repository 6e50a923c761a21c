#include <stoker/pipeline/executor/executor.h>

#include <map>
#include <set>

#include "pipeline/loader_testing.h"
#include "support/errors.h"

namespace stoker::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::UnorderedElementsAreArray;

/// The first `count` samples of each output.
std::vector<Values> first_samples(std::vector<DataNode> outputs, int count, int64_t seed = 1) {
  std::vector<Values> all;
  for (const TensorList& output : Pipeline(std::move(outputs), {count, 1, seed}).run()) {
    all.push_back(flat(output));
  }
  return all;
}

TEST(Order, EachEpochIsAFreshPermutation) {
  Pipeline pipeline({shuffled(50)}, {10, 2, 3});
  std::set<Values> epochs;
  for (int epoch = 0; epoch < 20; ++epoch) {
    const Values order = take(pipeline, 5);
    EXPECT_THAT(order, UnorderedElementsAreArray(up_to(50)));
    epochs.insert(order);
  }
  EXPECT_EQ(epochs.size(), 20U);
}

TEST(Order, ShuffledShardsPartitionEveryEpochWhateverEachRanksSeed) {
  for (const int size : {7, 64, 65}) {
    for (const int shards : {2, 3, 7}) {
      std::vector<Values> epochs(3);
      for (int shard = 0; shard < shards; ++shard) {
        const Arguments sharding{{"num_shards", shards}, {"shard_id", shard}, {"seed", 10 + shard}};
        Pipeline pipeline({shuffled(size, sharding)}, {1, 1, shard});
        for (Values& epoch : epochs) {
          const int count = size / shards + (shard < size % shards ? 1 : 0);
          std::ranges::copy(take(pipeline, count), std::back_inserter(epoch));
        }
      }
      EXPECT_THAT(epochs, ::testing::Each(UnorderedElementsAreArray(up_to(size))));
    }
  }
}

TEST(Order, UnshuffledShardsAreContiguousAndMoveOn) {
  const auto read = [](Arguments more) {
    more.insert(more.end(), {{"size", 10}, {"num_shards", 3}, {"shard_id", 1}});
    Pipeline pipeline({call("counter", {}, std::move(more))}, {2});
    return take(pipeline, 6);
  };
  EXPECT_THAT(read({}), ElementsAre(3, 4, 5, 6, 7, 8, 9, 0, 1, 2, 3, 4));
  EXPECT_THAT(read({{"stick_to_shard", true}}), ElementsAre(3, 4, 5, 3, 4, 5, 3, 4, 5, 3, 4, 5));
  EXPECT_THAT(read({{"pad_last_batch", true}}), ElementsAre(3, 4, 5, 5, 6, 7, 8, 9, 0, 1, 2, 2));
}

TEST(Order, TheStreamIsEveryEpochInTurn) {
  for (int size = 1; size < 12; ++size) {
    for (int shards = 1; shards <= size; ++shards) {
      const ReaderArguments arguments{.shard_id = shards / 2, .num_shards = shards};
      const SampleOrder order(make_sampler(size, arguments, 0, 1), arguments);
      int64_t serial = 0;
      for (int epoch = 0; epoch < 2 * shards + 1; ++epoch) {
        for (int slot = 0; slot < order.shard_size(order.locate(epoch).shard); ++slot) {
          const Pick pick = order.in_stream(serial++, 4);
          ASSERT_EQ(pick.epoch, epoch);
          ASSERT_EQ(pick.index, order.in_shard(epoch, {order.locate(epoch).shard, slot}).index);
        }
      }
    }
  }
}

TEST(Order, MoreShardsThanSamplesIsAnError) {
  Pipeline pipeline({shuffled(2, {{"num_shards", 3}})}, {1});
  EXPECT_THAT([&] { pipeline.run(); }, throws<ArgumentError>("2 samples into 3 shards"));
}

TEST(Order, ReadersOfEqualLengthStayAlignedUnlessTheirSeedsDiffer) {
  for (const int shards : {1, 2}) {
    const auto reader = [&](Arguments more) {
      more.push_back({"num_shards", shards});
      return shuffled(100, std::move(more));
    };
    const auto orders = first_samples(
        {reader({}), reader({{"seed", 4}}), reader({{"seed", 4}}), reader({{"seed", 5}}),
         call("counter", {},
              {{"size", 100}, {"shuffle_after_epoch", true}, {"seed", 9}, {"num_shards", shards}})},
        20);
    EXPECT_EQ(orders[0], orders[1]);
    EXPECT_EQ(orders[0], orders[2]);
    EXPECT_NE(orders[0], orders[3]);
    EXPECT_EQ(orders[0], orders[4]);
  }
}

TEST(Order, ShuffleSeedAloneDecidesTheOrder) {
  const auto order = [](int64_t shuffle_seed, int64_t seed) {
    return first_samples({shuffled(100, {{"shuffle_seed", shuffle_seed}})}, 20, seed);
  };
  EXPECT_EQ(order(1, 1), order(1, 2));
  EXPECT_NE(order(1, 1), order(2, 1));
  EXPECT_NE(first_samples({shuffled(100)}, 20, 1), first_samples({shuffled(100)}, 20, 2));
}

TEST(Order, EpochRulesGiveEveryShardTheSameSteps) {
  const auto epochs = [](int shard, Remainder last_batch) {
    const Arguments arguments{
        {"size", 9}, {"num_shards", 2}, {"shard_id", shard}, {"stick_to_shard", true}};
    const Pipeline pipeline({call("counter", {}, arguments)}, {2});
    Values seen;
    for (int64_t left = 2 * pipeline.executor().iterate_by_epoch({0, last_batch}); left > 0;
         --left) {
      const auto delivery = pipeline.executor().next(std::chrono::minutes(1));
      for (int sample = 0; sample < 2; ++sample) {
        const int64_t index = flat(delivery->outputs[0])[sample];
        seen.push_back(sample < delivery->batch.valid_count ? index : 100 + index);
      }
    }
    return seen;
  };
  EXPECT_THAT(epochs(0, Remainder::Pad), ElementsAre(0, 1, 2, 3, 103, 103, 0, 1, 2, 3, 103, 103));
  EXPECT_THAT(epochs(1, Remainder::Wrap), ElementsAre(4, 5, 6, 7, 8, 104, 4, 5, 6, 7, 8, 104));
  EXPECT_THAT(epochs(1, Remainder::Drop), ElementsAre(4, 5, 6, 7, 4, 5, 6, 7));
}

TEST(Draws, DoNotDependOnBatchSizeOrWorldSize) {
  const auto draws = [](int batch_size, int shards) {
    std::map<std::pair<int, int64_t>, int64_t> by_epoch_and_index;
    for (int shard = 0; shard < shards; ++shard) {
      const Arguments sharding{{"num_shards", shards}, {"shard_id", shard}, {"shuffle_seed", 1}};
      Pipeline pipeline({shuffled(24, sharding), call("draw")}, {batch_size, 2, 7});
      for (int sample = 0; sample < 48 / shards; sample += batch_size) {
        const std::vector<TensorList> batch = pipeline.run();
        for (int i = 0; i < batch_size; ++i) {
          by_epoch_and_index[{sample * shards / 24, flat(batch[0])[i]}] = flat(batch[1])[i];
        }
      }
    }
    return by_epoch_and_index;
  };
  const auto expected = draws(1, 1);
  EXPECT_EQ(draws(6, 1), expected);
  EXPECT_EQ(draws(4, 3), expected);
  std::set<int64_t> distinct;
  for (const auto& [sample, value] : expected) {
    distinct.insert(value);
  }
  EXPECT_EQ(distinct.size(), 48U);
}

TEST(Draws, AreSharedOnlyThroughASeedOrAList) {
  const DataNode first = call("draw");
  const DataNode twin =
      make_node(test_registry().find("draw"), {}, {}, "", first.producer().get())[0];
  const std::vector outputs{first, twin, call("draw"), call("draw", {}, {{"seed", 3}}),
                            call("draw", {}, {{"seed", 3}})};
  const auto draws = first_samples(outputs, 4);
  EXPECT_EQ(draws[0], draws[1]);
  EXPECT_NE(draws[0], draws[2]);
  EXPECT_EQ(draws[3], draws[4]);
  EXPECT_EQ(draws[3], first_samples(outputs, 4, 99)[3]);
}

TEST(Draws, DoNotChangeWhenAnotherNodeIsPruned) {
  const std::vector nodes{call("draw"), call("draw")};
  const Graph pruned = Graph::collect({nodes[1]}, nodes);
  EXPECT_EQ(pruned.entries.size(), 1U);
  EXPECT_EQ(flat(Pipeline(pruned, {4, 1, 1}).run()[0]), first_samples(nodes, 4)[1]);
}

}  // namespace
}  // namespace stoker::testing
