#include "gpu/pipeline/pipeline_testing.h"
#include "support/errors.h"

// Operators that make or check values on the device.

namespace stoker::testing {
namespace {

using ::testing::ElementsAre;

/// Runs a graph on the samples (1, 2), () and (3, 4, 5).
TensorList run_on_ramps(const std::function<DataNode(const DataNode&)>& graph) {
  Pipeline pipeline({graph(input("x").gpu())}, {.batch_size = 3, .num_threads = 1});
  pipeline.feed_input("x", ramps({2, 0, 3}, 1));
  return pipeline.run()[0];
}

void expect_refusal(const std::function<DataNode(const DataNode&)>& graph, const char* sample,
                    const char* cause) {
  EXPECT_THAT([&] { run_on_ramps(graph); }, throws<ArgumentError>(sample, cause));
}

TEST(GpuValues, AResultThatIsBroadcastIsComputedFirst) {
  const auto graph = [](const DataNode& x) {
    const DataNode length = fn("shapes", x, {{"dtype", DType::Int32}});
    return x * (length * 10 + 1) - length;
  };
  EXPECT_THAT(flat(run_on_ramps(graph)), ElementsAre(19, 40, 90, 121, 152));
}

TEST(GpuValues, DividingByZeroNamesTheSample) {
  expect_refusal([](const DataNode& x) { return (x * 2) % (x - 4); }, "sample 2",
                 "integer division by zero in 8 % 0");
}

TEST(GpuValues, APlainNumberMustFit) {
  expect_refusal([](const DataNode& x) { return x * 1e300; }, "sample 0",
                 "does not fit in float32");
  const auto in_float64 = [](const DataNode& x) {
    const DataNode wide = fn("cast", x, {{"dtype", DType::Float64}});
    return fn("cast", wide * 1e300 / 1e299, {{"dtype", DType::Int32}});
  };
  EXPECT_THAT(flat(run_on_ramps(in_float64)), ElementsAre(10, 20, 30, 40, 50));
}

TEST(GpuValues, ABadLabelNamesTheSample) {
  expect_refusal([](const DataNode& x) { return fn("one_hot", x, {{"num_classes", 4}}); },
                 "sample 2", "the label 4 is not a whole number from 0 to 3");
}

TEST(GpuValues, AFillValueIsRoundedAndMustFit) {
  const auto rounded = [](const DataNode& x) { return fn("full_like", {x, x * 1.5}); };
  EXPECT_THAT(flat(run_on_ramps(rounded)), ElementsAre(2, 3, 5, 6, 8));
  const auto too_large = [](const DataNode& x) {
    return fn("full_like", {fn("cast", x, {{"dtype", DType::UInt8}}), x * 70});
  };
  expect_refusal(too_large, "sample 2", "'fill_value' 280 does not fit in uint8");
}

}  // namespace
}  // namespace stoker::testing
