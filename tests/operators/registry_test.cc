#include <stoker/pipeline/node.h>

#include "operators/examples.h"
#include "support/errors.h"

namespace stoker::testing {
namespace {

class EveryOperator : public ::testing::TestWithParam<std::string> {};

TEST_P(EveryOperator, PassesTheCommonChecks) {
  const Examples examples = all_examples();
  const auto [first, last] = examples.equal_range(GetParam());
  ASSERT_NE(first, last) << "add an example of this operator to tests/operators/";
  for (auto example = first; example != last; ++example) {
    check_operator([&](In inputs) {
      DataNode result = example->second(inputs);
      EXPECT_EQ(result.producer()->schema->name, GetParam());
      return result;
    });
  }
}

TEST_P(EveryOperator, IsDocumented) {
  const OperatorSchema& schema = default_registry().find(GetParam());
  EXPECT_THAT(schema.doc, ::testing::EndsWith("."));
  for (const ArgumentSchema& argument : schema.arguments) {
    EXPECT_THAT(argument.doc, ::testing::EndsWith(".")) << argument.name;
  }
}

INSTANTIATE_TEST_SUITE_P(Registry, EveryOperator, ::testing::ValuesIn(example_names()),
                         [](const auto& test) { return test_name(test.param); });

TEST(Fn, ErrorsGiveTheLineWithoutItsFolder) {
  const std::string here = concat("(registry_test.cc:", __LINE__ + 1, ")");
  const auto misspelt = [] { fn("random.uniform", {{"rnage", {0, 1}}}); };
  EXPECT_THAT(misspelt, throws<ArgumentError>(here, "did you mean 'range'"));
  EXPECT_THAT(([] { fn("readers.file", {{"file_root", "."}}); }), throws<ArgumentError>("fn<2>"));
}

}  // namespace
}  // namespace stoker::testing
