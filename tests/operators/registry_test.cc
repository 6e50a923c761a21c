#include <stoker/testing.h>

#include "operators/examples.h"
#include "support/errors.h"

namespace stoker::testing {
namespace {

class EveryOperator : public ::testing::TestWithParam<std::string> {};

TEST_P(EveryOperator, PassesTheCommonChecks) {
  const std::vector<Example> examples = examples_of(GetParam());
  ASSERT_FALSE(examples.empty()) << "add an example of this operator to tests/operators/";
  for (const Example& example : examples) {
    check_operator(GetParam(), example);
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
