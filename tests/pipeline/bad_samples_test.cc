#include "pipeline/loader_testing.h"
#include "support/errors.h"

namespace stoker::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using Batches = std::vector<Values>;

PipelineOptions under(OnError on_error, int batch_size, int threads = 2) {
  return {.batch_size = batch_size, .num_threads = threads, .seed = 1, .on_error = on_error};
}

DataNode bad_at_multiples(const DataNode& value, int multiple) {
  return call("fail_on", {value}, {{"multiple", multiple}});
}

/// The same values, made in a stage after the reader's.
DataNode late(const DataNode& value) { return call("gathered", {value}); }

TEST(BadSamples, AreLeftOutOfEveryOutputAndRecorded) {
  const DataNode index = call("counter", {}, {{"size", 8}});
  for (const DataNode& checked : {index, late(index)}) {
    Pipeline pipeline({index, bad_at_multiples(checked, 3)}, under(OnError::Skip, 4));
    Loader loader(pipeline);
    EXPECT_EQ(read_epoch(loader, 0), (Batches{{0, 1, 2}, {4, 5, 7}}));
    EXPECT_EQ(read_epoch(loader, 1), (Batches{{0, 1, 2}, {4, 5, 7}}));
    const BadSamples found = pipeline.bad_samples();
    EXPECT_EQ(found.count, 4);
    EXPECT_EQ(found.recent.back().epoch, 1);
    EXPECT_EQ(found.recent.back().index, 6);
    EXPECT_THAT(found.recent.back().reason, HasSubstr("record 6: it is bad"));
  }
}

TEST(BadSamples, ABatchThatLosesAllKeepsItsStep) {
  const DataNode index = call("counter", {}, {{"size", 4}});
  Pipeline pipeline({bad_at_multiples(index, 3)}, under(OnError::Skip, 3));
  Loader loader(pipeline);
  loader.next();
  const Batch batch = *loader.next();
  EXPECT_EQ(batch.valid_count, 0);
  EXPECT_THAT(batch.indices, ElementsAre(::testing::Lt(3)));
}

TEST(BadSamples, SubstitutesAreWholeAndDependOnlyOnThePosition) {
  const DataNode index = shuffled(30);
  const auto epoch = [&](const DataNode& checked, int batch_size, int threads) {
    Pipeline pipeline({bad_at_multiples(checked, 2), shuffled(30), call("flatten", {index})},
                      under(OnError::Substitute, batch_size, threads));
    Loader loader(pipeline);
    Values all;
    for (const Batch& batch : loader) {
      for (int output = 0; output < 3; ++output) {
        EXPECT_EQ(flat(batch.samples(output)), batch.indices);
      }
      all.insert(all.end(), batch.indices.begin(), batch.indices.end());
    }
    EXPECT_EQ(loader.stats().bad_samples, 14);
    return all;
  };
  const Values expected = epoch(index, 30, 1);
  EXPECT_EQ(expected.size(), 30U);
  EXPECT_EQ(epoch(index, 4, 3), expected);
  EXPECT_EQ(epoch(late(index), 7, 2), expected);
}

TEST(BadSamples, AWhollyBrokenDatasetFails) {
  for (const OnError on_error : {OnError::Skip, OnError::Substitute}) {
    Pipeline pipeline({bad_at_multiples(call("add", {shuffled(9)}), 1)}, under(on_error, 4));
    EXPECT_THAT([&] { pipeline.run(); }, throws<DataError>("100 substitutes for it were all bad"));
  }
}

TEST(BadSamples, TheLimitIsForEachEpoch) {
  const auto epochs = [](int64_t limit) {
    PipelineOptions options = under(OnError::Skip, 5);
    options.max_bad_samples = limit;
    Pipeline pipeline({bad_at_multiples(shuffled(10), 4)}, options);
    take(pipeline, 6);
    return pipeline.bad_samples().count;
  };
  EXPECT_EQ(epochs(2), 6);
  EXPECT_THAT([&] { epochs(1); }, throws<DataError>("more bad samples than 'max_bad_samples' (1)"));
}

TEST(BadSamples, FedOnesCanBeSkippedButNotSubstituted) {
  const DataNode fed = call("feed", {}, {{"name", "x"}});
  const std::vector outputs{fed, bad_at_multiples(fed, 2)};
  Pipeline pipeline(outputs, under(OnError::Skip, 3));
  pipeline.feed_input("x", scalars({1, 2, 3}));
  pipeline.feed_input("x", scalars({2, 4}));
  EXPECT_THAT(take(pipeline, 1), ElementsAre(1, 3));
  EXPECT_THAT(pipeline.bad_samples().recent, ElementsAre(Field(&BadSample::index, 1)));
  EXPECT_THAT([&] { pipeline.run(); }, throws<DataError>("it is bad"));
  EXPECT_THAT([&] { Pipeline(outputs, under(OnError::Substitute, 3)); },
              throws<ArgumentError>("external_source"));
}

}  // namespace
}  // namespace stoker::testing
