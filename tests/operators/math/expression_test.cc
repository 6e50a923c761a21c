#include <stoker/operators/stoker.h>
#include <stoker/pipeline/executor/fusion.h>
#include <stoker/pipeline/schema.h>

#include <support/errors.h>

#include <cmath>

namespace stoker {
namespace {

using ::testing::ElementsAre;
using testing::throws;

/// Gives the most bytes that this thread has held for intermediate values and for kernels.
struct PeakMemory {
  static void describe(Schema<PeakMemory>& schema) { schema.input("after", ""); }
  TensorSpec infer() const { return {DType::Int64}; }
  void run(Sample& sample) const {
    sample.output(0, {}).set(
        0, sample.storage().high_water_mark() + sample.cpu().scratchpad().high_water_mark());
  }
};

double first_value(const DataNode& node) {
  return Pipeline({node}, {1, 1}).run()[0][0].view().get<double>(0);
}

double peak_memory(const DataNode& node) {
  static const OperatorSchema schema = Schema<PeakMemory>::make("peak_memory");
  return first_value(make_node(schema, {node}, {}, "")[0]);
}

DataNode filled(float value, const std::vector<int64_t>& shape = {1}) {
  return fn("constant", {{"value", value}, {"shape", shape}});
}

/// How many calls each step of arithmetic that runs stands for.
std::vector<size_t> group_sizes(const std::vector<DataNode>& outputs) {
  const Plan plan(Graph::collect(outputs));
  std::vector<size_t> sizes;
  for (const int number : plan.stages.front().runs) {
    if (plan.steps[number].node->schema->name == "_arithmetic") {
      sizes.push_back(std::max<size_t>(plan.steps[number].calls.size(), 1));
    }
  }
  return sizes;
}

TEST(Fusion, StoresOnlyTheResult) {
  constexpr double kBytes = 1000 * 1000 * sizeof(float);
  const DataNode x = filled(3, {1000, 1000});
  const DataNode centered = x - filled(1, {1000}) * 2;
  const DataNode result = math::sqrt(centered * centered + 8) / (x + 1);
  EXPECT_EQ(first_value(result), 0.75);
  EXPECT_THAT(peak_memory(result),
              ::testing::AllOf(::testing::Ge(kBytes), ::testing::Lt(1.1 * kBytes)));
}

TEST(Fusion, StopsAtValuesThatOthersRead) {
  const DataNode shared = filled(1) * 2 + 1;
  EXPECT_THAT(group_sizes({(shared + 1) * (shared - 1)}), ElementsAre(5));
  EXPECT_THAT(group_sizes({shared, -shared * 2}), ElementsAre(2, 2));
  EXPECT_THAT(group_sizes({shared + 1, -shared * 2}), ElementsAre(2, 1, 2));
  EXPECT_THAT(group_sizes({fn("random.normal", shared) + shared}), ElementsAre(2, 1));
}

TEST(Fusion, CutsALongChain) {
  DataNode node = filled(0);
  for (int call = 0; call < 2 * kMaxFusedCalls + 5; ++call) {
    node = node + 1;
  }
  EXPECT_THAT(group_sizes({node}), ElementsAre(5, kMaxFusedCalls, kMaxFusedCalls));
  EXPECT_EQ(first_value(node), 2 * kMaxFusedCalls + 5);
}

TEST(Fusion, BlamesTheLineThatFailed) {
  const DataNode seven = fn("constant", {{"value", 7}});
  const DataNode quotient = math::floordiv(seven, seven - 7);
  const std::string label = concat("arithmetic (expression_test.cc:", __LINE__ - 1, "): sample 0");
  EXPECT_THAT([&] { first_value(quotient * 2 + 1); }, throws<ArgumentError>(label, "7 // 0"));
}

TEST(Expressions, HaveEveryOperatorAndFunction) {
  const DataNode six = fn("constant", {{"value", 6}});
  const DataNode x = fn("constant", {{"value", 0.625}});
  const double v = 0.625;
  const std::pair<DataNode, double> cases[] = {
      {six % 4, 2},
      {six == 6, 1},
      {six != 6, 0},
      {six < 6, 0},
      {six <= 6, 1},
      {7 > six, 1},
      {5 >= six, 0},
      {six & 3, 2},
      {six | 3, 7},
      {six ^ 3, 5},
      {~six, -7},
      {+six, 6},
      {math::floordiv(six, -4), -1},
      {math::pow(six, 2), 36},
      {math::fpow(six, -1.0F) < 0.17, 1},
      {math::min(six, 4), 4},
      {math::max(six, 4), 6},
      {math::clamp(six, 1, 5), 5},
      {math::abs(-x), v},
      {math::fabs(-x), v},
      {math::floor(x), 0},
      {math::ceil(x), 1},
      {math::rsqrt(x), 1 / std::sqrt(v)},
      {math::atan2(x, -2), std::atan2(v, -2)},
      {math::acosh(x + 1), std::acosh(v + 1)},
      {math::sqrt(x), std::sqrt(v)},
      {math::cbrt(x), std::cbrt(v)},
      {math::exp(x), std::exp(v)},
      {math::log(x), std::log(v)},
      {math::log2(x), std::log2(v)},
      {math::log10(x), std::log10(v)},
      {math::sin(x), std::sin(v)},
      {math::cos(x), std::cos(v)},
      {math::tan(x), std::tan(v)},
      {math::asin(x), std::asin(v)},
      {math::acos(x), std::acos(v)},
      {math::atan(x), std::atan(v)},
      {math::sinh(x), std::sinh(v)},
      {math::cosh(x), std::cosh(v)},
      {math::tanh(x), std::tanh(v)},
      {math::asinh(x), std::asinh(v)},
      {math::atanh(x), std::atanh(v)},
  };
  for (const auto& [node, expected] : cases) {
    EXPECT_NEAR(first_value(node), expected, 1e-12) << node.producer()->label();
  }
}

}  // namespace
}  // namespace stoker
