#include <stoker/pipeline/executor/executor.h>

#include <thread>

#include "pipeline/test_operators.h"
#include "support/errors.h"

namespace stoker::testing {
namespace {

using ::testing::ElementsAre;
using Values = std::vector<int64_t>;

/// Ragged samples, random numbers, and per-sample stages on both sides of a batch operator.
Pipeline busy_pipeline(const PipelineOptions& options) {
  const DataNode index = call("counter", {}, {{"size", 37}, {"random_shuffle", true}});
  const DataNode noisy = call("add", {call("ramp", {index})}, {{"amount", call("draw")}});
  return {{call("add", {call("center", {noisy})}, {{"amount", index}})}, options};
}

TEST(Executor, OutputIsTheSameAtAnyThreadCountAndDepth) {
  Pipeline reference = busy_pipeline({8, 1, 5, 1});
  const Values expected = take(reference, 12);
  for (const int threads : {2, 3, 16}) {
    for (const int depth : {1, 2, 7}) {
      Pipeline pipeline = busy_pipeline({8, threads, 5, depth});
      EXPECT_EQ(take(pipeline, 12), expected) << threads << " threads, depth " << depth;
    }
  }
  Pipeline reseeded = busy_pipeline({8, 1, 6, 1});
  EXPECT_NE(take(reseeded, 12), expected);
}

TEST(Executor, ABatchOperatorSeesEverySample) {
  const DataNode ramps = call("ramp", {call("counter", {}, {{"size", 4}})});
  Pipeline pipeline({call("add", {call("center", {ramps})}), ramps}, {4, 3});
  const std::vector<TensorList> outputs = pipeline.run();
  EXPECT_THAT(flat(outputs[1]), ElementsAre(0, 0, 1, 0, 1, 2));
  EXPECT_THAT(flat(outputs[0]), ElementsAre(-3, -3, -2, -3, -2, -1));
  EXPECT_EQ(*outputs[0][2].source(), "record 2");
}

TEST(Executor, HeldOutputsAreNeverOverwrittenAndOutliveThePipeline) {
  std::vector<TensorList> held;
  {
    Pipeline pipeline({call("counter", {}, {{"size", 1000}})}, {2, 4});
    for (int batch = 0; batch < 100; ++batch) {
      held.push_back(pipeline.run()[0]);
      pipeline.run();
    }
  }
  for (int batch = 0; batch < 100; ++batch) {
    EXPECT_THAT(flat(held[batch]), ElementsAre(4 * batch, 4 * batch + 1));
  }
}

TEST(Executor, AllocatesNoTensorMemoryInTheSteadyState) {
  const DataNode length = call("add", {call("counter", {}, {{"size", 8}})}, {{"amount", 3000}});
  const DataNode ramps = call("add", {call("ramp", {length})});
  Pipeline pipeline({call("head", {ramps}, {{"count", 2000}}), ramps}, {8, 1});
  {
    // More than timing can ever put in flight at once.
    std::vector<std::vector<TensorList>> held(5);
    for (auto& outputs : held) {
      outputs = pipeline.run();
    }
  }
  const int64_t allocations = system_allocation_count();
  take(pipeline, 100);
  EXPECT_EQ(system_allocation_count(), allocations);
}

TEST(Executor, KnownShapesGoStraightIntoOneTensorEvenThroughAView) {
  const DataNode length = call("add", {call("counter", {}, {{"size", 8}})}, {{"amount", 5}});
  const DataNode head = call("head", {call("ramp", {length})}, {{"count", 3}});
  Pipeline pipeline({call("flatten", {head})}, {4, 2});
  const TensorList batch = pipeline.run()[0];
  EXPECT_TRUE(batch.is_contiguous());
  EXPECT_EQ(batch.as_tensor().memory().get(), batch[0].memory().get());
  EXPECT_EQ(batch.as_tensor().shape(), (Shape{4, 3}));
}

TEST(Executor, AValueIsComputedOnlyWhereItsOneConsumerLooks) {
  const auto elements_computed = [](int consumers) {
    const DataNode ramps = call("ramp", {call("feed", {}, {{"name", "n"}})});
    std::vector<DataNode> heads;
    heads.reserve(consumers);
    for (int i = 0; i < consumers; ++i) {
      heads.push_back(call("head", {ramps}, {{"count", 2}}));
    }
    Pipeline pipeline(heads, {1});
    ramp_elements = 0;
    pipeline.feed_input("n", scalars({100}));
    EXPECT_THAT(take(pipeline, 1), ElementsAre(0, 1));
    return ramp_elements.load();
  };
  EXPECT_EQ(elements_computed(1), 2);
  EXPECT_EQ(elements_computed(2), 100);
}

TEST(Executor, ReportsABatchsFirstBadSampleAndGoesOn) {
  const DataNode checked =
      call("fail_on", {call("counter", {}, {{"size", 12}})}, {{"multiple", 5}});
  Pipeline pipeline({call("add", {checked})}, {4, 4});
  EXPECT_THAT(take(pipeline, 1), ElementsAre(1, 2, 3, 4));
  // The operator that failed is named, although it ran inside its consumer's call.
  const auto run = [&] { pipeline.run(); };
  EXPECT_THAT(run, ::testing::ThrowsMessage<DataError>(
                       ::testing::StrEq("fail_on (test:1): record 5: it is bad")));
  EXPECT_THAT(run, throws<DataError>("record 10"));
  EXPECT_THAT(take(pipeline, 1), ElementsAre(1, 2, 3, 4));

  Pipeline all_bad({call("fail_on", {call("counter", {}, {{"size", 64}})})}, {64, 8});
  for (int batch = 0; batch < 20; ++batch) {
    EXPECT_THAT([&] { all_bad.run(); }, throws<DataError>("record 1:"));
  }
}

TEST(Executor, WorksAheadByNoMoreThanTheDepth) {
  samples_read = 0;
  Pipeline pipeline({call("counter", {}, {{"size", 1000}})}, {10, 4, 1, 3});
  EXPECT_EQ(samples_read, 0);
  pipeline.run();
  while (samples_read < 40) {
    std::this_thread::yield();
  }
  pipeline.executor().close();
  EXPECT_EQ(samples_read, 40);
}

TEST(Executor, CanBeDestroyedAtAnyMoment) {
  Pipeline reference = busy_pipeline({32, 1, 1});
  const Values expected = take(reference, 1);
  for (int round = 0; round < 50; ++round) {
    Pipeline pipeline = busy_pipeline({32, 4, 1, 4});
    if (round % 5 != 0) {
      EXPECT_EQ(take(pipeline, 1), expected);
    }
  }
}

TEST(Executor, SeveralConsumersGetEachBatchOnce) {
  Pipeline pipeline({call("counter", {}, {{"size", 400}})}, {2, 2});
  Values theirs;
  std::thread other([&] { theirs = take(pipeline, 100); });
  Values all = take(pipeline, 100);
  other.join();
  all.insert(all.end(), theirs.begin(), theirs.end());
  std::ranges::sort(all);
  for (int64_t index = 0; index < 400; ++index) {
    ASSERT_EQ(all[index], index);
  }
}

TEST(Feeding, FedBatchesSetTheSizeAndAreCopied) {
  Pipeline pipeline({call("feed", {}, {{"name", "x"}}), call("counter", {}, {{"size", 9}})}, {3});
  const TensorList first = scalars({7, 8});
  pipeline.feed_input("x", first);
  pipeline.feed_input("x", scalars({1, 2, 3}));
  first[0].mutable_view().set(0, -1);
  EXPECT_THAT(take(pipeline, 1), ElementsAre(7, 8));
  EXPECT_THAT(take(pipeline, 1, 1), ElementsAre(2, 3, 4));
  EXPECT_THAT([&] { pipeline.run(); }, throws<ArgumentError>("has no data", "feed_input(\"x\""));
  EXPECT_THAT([&] { pipeline.feed_input("y", first); }, throws<ArgumentError>("'y'", "[x]"));
  EXPECT_THAT([&] { pipeline.feed_input("x", scalars({1, 2, 3, 4})); },
              throws<ArgumentError>("4 samples", "'batch_size' (3)"));
}

TEST(Feeding, ARepeatNeverHidesNewData) {
  Pipeline pipeline({call("feed", {}, {{"name", "x"}, {"repeat_last", true}})}, {1, 1, 1, 4});
  pipeline.feed_input("x", scalars({1}));
  EXPECT_THAT(take(pipeline, 2), ElementsAre(1, 1));
  pipeline.feed_input("x", scalars({2}));
  EXPECT_THAT(take(pipeline, 2), ElementsAre(2, 2));
}

TEST(Feeding, ABlockingInputWaitsForAnotherThreadOrForClosing) {
  Pipeline pipeline({call("feed", {}, {{"name", "x"}, {"blocking", true}})}, {1});
  EXPECT_FALSE(pipeline.executor().next(std::chrono::milliseconds(1)));
  std::jthread feeder([&] { pipeline.feed_input("x", scalars({5})); });
  EXPECT_THAT(take(pipeline, 1), ElementsAre(5));
  const std::jthread closer([&] { pipeline.executor().close(); });
  EXPECT_THAT([&] { pipeline.run(); }, throws<ArgumentError>("closed"));
}

TEST(Feeding, MistakesThatDependOnFedDataNameTheOperator) {
  Pipeline pipeline({call("head", {call("feed", {}, {{"name", "x"}})})}, {1});
  pipeline.feed_input("x", scalars({5}));
  EXPECT_THAT([&] { pipeline.run(); }, throws<ArgumentError>("head (test:1): expected one axis"));
}

}  // namespace
}  // namespace stoker::testing
