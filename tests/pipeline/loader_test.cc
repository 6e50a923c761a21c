#include <stoker/core/random.h>

#include <map>

#include "pipeline/loader_testing.h"
#include "support/errors.h"

namespace stoker::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using Batches = std::vector<Values>;

DataNode in_order(int64_t size, int shard = 0, int shards = 1) {
  return call("counter", {}, {{"size", size}, {"shard_id", shard}, {"num_shards", shards}});
}

TEST(Loader, EndsAnEpochAsItIsTold) {
  const auto epoch = [](LastBatch last_batch) {
    Pipeline pipeline({in_order(5)}, {2});
    Loader loader(pipeline, last_batch);
    const Batches first = read_epoch(loader);
    EXPECT_EQ(loader.size(), std::ssize(first));
    EXPECT_EQ(read_epoch(loader), first);
    return first;
  };
  EXPECT_EQ(epoch(LastBatch::Partial), (Batches{{0, 1}, {2, 3}, {4}}));
  EXPECT_EQ(epoch(LastBatch::Drop), (Batches{{0, 1}, {2, 3}}));
  EXPECT_EQ(epoch(LastBatch::Pad), (Batches{{0, 1}, {2, 3}, {4, 4}}));
}

TEST(Loader, AShardWithNothingLeftGetsOneInvalidSample) {
  Pipeline pipeline({in_order(2, 0, 3)}, {4});
  Loader loader(pipeline);
  const Batch batch = *loader.next();
  EXPECT_EQ(batch.size(), 1);
  EXPECT_EQ(batch.valid_count, 0);
  EXPECT_FALSE(loader.next());
  EXPECT_EQ(loader.next()->valid_count, 1);
}

TEST(Loader, AnEpochMayHaveNoStep) {
  Pipeline pipeline({in_order(3)}, {4});
  Loader loader(pipeline, LastBatch::Drop);
  EXPECT_THAT(read_epoch(loader), IsEmpty());
  EXPECT_EQ(loader.epoch(), 1);
}

TEST(Loader, BreakingOutGivesUpTheEpochAndSetEpochRepeatsOne) {
  Pipeline pipeline({shuffled(12)}, {3, 2, 5});
  Loader loader(pipeline);
  read_epoch(loader);
  const Batches second = read_epoch(loader);
  loader.set_epoch(0);
  loader.begin();
  EXPECT_EQ(loader.remaining(), 3);
  EXPECT_EQ(read_epoch(loader), second);
  EXPECT_THAT([&] { loader.set_epoch(-1); }, throws<ArgumentError>("must be from 0"));
}

TEST(Loader, GivesTensorsUnlessTheShapesDiffer) {
  const DataNode index = in_order(4);
  Pipeline pipeline({index, call("ramp", {index})}, {4});
  Loader loader(pipeline);
  const Batch batch = *loader.next();
  EXPECT_EQ(batch.tensor(0).shape(), Shape{4});
  EXPECT_THAT(flat(batch.samples(1)), ElementsAre(0, 0, 1, 0, 1, 2));
  EXPECT_THAT([&] { batch.tensor(1); }, throws<ArgumentError>("not one tensor"));
  EXPECT_THAT([&] { batch.samples(2); }, throws<ArgumentError>("no output 2"));
  EXPECT_EQ(loader.stats().samples, 4);
}

TEST(Loader, NeedsAReaderAndThePipelineToItself) {
  Pipeline endless({call("draw")}, {2});
  EXPECT_THAT([&] { const Loader loader(endless); }, throws<ArgumentError>("by a reader"));
  Pipeline pipeline({in_order(4)}, {2});
  const Loader loader(pipeline);
  EXPECT_THAT([&] { pipeline.run(); }, throws<ArgumentError>("a Loader runs this pipeline"));
}

TEST(Loader, AReaderWithoutSamplingFollowsOneOfItsLengthThatHasIt) {
  const std::vector<double> half{0, 0.5};
  Pipeline pipeline({shuffled(40, {{"split", half}}), shuffled(40), in_order(40)}, {7});
  Loader loader(pipeline);
  for (const Batch& batch : loader) {
    EXPECT_EQ(flat(batch.samples(1)), batch.indices);
    EXPECT_EQ(flat(batch.samples(2)), batch.indices);
  }
  EXPECT_EQ(loader.stats().samples, 20);
}

/// Each valid sample's index, with its draw and what a shorter reader gave beside it.
using Seen = std::multimap<int64_t, std::pair<int64_t, int64_t>>;

struct World {
  int size;
  int shards;
  int batch_size;
  LastBatch last_batch = LastBatch::Partial;

  /// Takes at most `steps` on every shard, and returns the last shard's checkpoint.
  std::string run(const std::string& checkpoint, int64_t steps, Seen& seen) const {
    std::string reached;
    for (int shard = 0; shard < shards; ++shard) {
      const Arguments sharding{{"num_shards", shards}, {"shard_id", shard}};
      Pipeline pipeline({shuffled(size, sharding), call("draw"), shuffled(size / 3 + 41, sharding)},
                        {batch_size, 1 + shard % 2, 9});
      Loader loader(pipeline, last_batch);
      if (!checkpoint.empty()) {
        loader.restore(checkpoint);
        loader.set_epoch(0);
      }
      for (int64_t left = std::min(steps, loader.remaining()); left > 0; --left) {
        const Batch batch = *loader.next();
        for (int sample = 0; sample < batch.valid_count; ++sample) {
          seen.emplace(batch.indices[sample],
                       std::pair(flat(batch.samples(1))[sample], flat(batch.samples(2))[sample]));
        }
      }
      EXPECT_TRUE(reached.empty() || reached == loader.checkpoint());
      reached = loader.checkpoint();
    }
    return reached;
  }
};

TEST(Checkpoint, ResumesInAnyWorldWithTheSameSamplesAndDraws) {
  Rng rng(1, 0);
  const auto from_one_to = [&](int most) { return 1 + static_cast<int>(rng.below(most)); };
  for (int trial = 0; trial < 60; ++trial) {
    const int size = from_one_to(40);
    const World before{size, from_one_to(4), from_one_to(5)};
    const World after{size, from_one_to(4), from_one_to(5),
                      trial % 2 == 0 ? LastBatch::Pad : LastBatch::Partial};
    Seen expected;
    Seen seen;
    before.run("", size, expected);
    after.run(before.run("", from_one_to(6) - 1, seen), size, seen);
    ASSERT_EQ(std::ssize(expected), size);
    ASSERT_EQ(seen, expected) << "trial " << trial;
  }
}

TEST(Checkpoint, AfterAnEpochsLastStepGoesOnWithTheNext) {
  Pipeline first({shuffled(4)}, {4});
  Loader original(first);
  original.next();
  const std::string checkpoint = original.checkpoint();
  Pipeline second({shuffled(4)}, {4});
  Loader resumed(second);
  resumed.restore(checkpoint);
  EXPECT_EQ(resumed.epoch(), 1);
  EXPECT_EQ(read_epoch(resumed), read_epoch(original));
  EXPECT_EQ(second.options().seed, first.options().seed);
}

TEST(Checkpoint, ResumesAStreamAtAnotherBatchSize) {
  const std::vector outputs{shuffled(7), call("draw")};
  Pipeline original(outputs, {3, 2, 4});
  take(original, 4);
  Pipeline resumed(outputs, {2, 1, 4});
  resumed.restore(original.checkpoint());
  EXPECT_EQ(take(resumed, 3), take(original, 2));
  EXPECT_EQ(take(resumed, 3, 1), take(original, 2, 1));
}

std::string after_one_step(const DataNode& reader) {
  Pipeline pipeline({reader}, {2, 1, 1});
  Loader loader(pipeline);
  loader.next();
  return loader.checkpoint();
}

auto restoring(const std::string& checkpoint, const DataNode& reader, int64_t seed = 1) {
  return [=] {
    Pipeline pipeline({reader}, {2, 1, seed});
    Loader(pipeline).restore(checkpoint);
  };
}

TEST(Checkpoint, SaysWhatDiffers) {
  const std::string checkpoint = after_one_step(shuffled(9));
  EXPECT_THAT(restoring(checkpoint, shuffled(8)), throws<ArgumentError>("had 9 samples"));
  EXPECT_THAT(restoring(checkpoint, shuffled(9), 2), throws<ArgumentError>("seed was 1"));
  EXPECT_THAT(restoring(checkpoint, in_order(9)),
              throws<ArgumentError>("'random_shuffle' was given, but is now not given"));
  EXPECT_THAT(restoring(after_one_step(in_order(9)), in_order(9, 0, 2)),
              throws<ArgumentError>("'num_shards' was 1, but is now 2"));
  EXPECT_THAT([&] { Pipeline({shuffled(9)}, {2, 1, 1}).restore(checkpoint); },
              throws<ArgumentError>("give it to a Loader"));
}

TEST(Checkpoint, RefusesWhatIsDamagedOrNewer) {
  const std::string checkpoint = after_one_step(shuffled(9));
  const auto changed = [&](std::string_view from, std::string_view to) {
    return restoring(std::string(checkpoint).replace(checkpoint.find(from), from.size(), to),
                     shuffled(9));
  };
  EXPECT_THAT(changed(R"("version":1)", R"("version":2)"), throws<ArgumentError>("upgrade"));
  for (const char* consumed : {"-1", "10", "2.5", "null", "18446744073709551615"}) {
    EXPECT_THAT(changed(R"("consumed":2)", concat(R"("consumed":)", consumed)),
                throws<ArgumentError>("'consumed'"));
  }
  for (size_t length = 0; length < checkpoint.size(); length += 17) {
    EXPECT_THAT(restoring(checkpoint.substr(0, length), shuffled(9)),
                throws<ArgumentError>("cut short"));
  }
  EXPECT_THAT(restoring(std::string(100'000, '['), shuffled(9)), throws<ArgumentError>("nests"));
}

}  // namespace
}  // namespace stoker::testing
