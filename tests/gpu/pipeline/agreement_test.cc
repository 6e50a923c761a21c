#include <stoker/testing.h>

#include "operators/examples.h"

namespace stoker::testing {
namespace {

bool is_only_on_cpu(std::string_view name) {
  constexpr std::string_view kOnlyOnCpu[] = {
      "bbox_rotate",           "decoders.audio",
      "decoders.numpy",        "experimental.peek_image_shape",
      "external_source",       "io.file.read",
      "peek_image_shape",      "power_spectrum",
      "random_crop_generator", "transforms.combine"};
  return std::ranges::count(kOnlyOnCpu, name) > 0;
}

/// Resampling rounds in fixed point on the CPU alone. Other integer results are exact, but for a
/// normalized value that falls on a tie.
Tolerance tolerance_of(std::string_view name) {
  if (name == "audio_resample") {
    // The two filters differ just below the Nyquist frequency, where its example of noise is loud.
    return {.absolute = 0.6};
  }
  if (name.find("resize") != std::string_view::npos) {
    return {.integer = 1, .absolute = 1e-3};
  }
  return {.integer = name == "normalize" ? 1.0 : 0.0};
}

class EveryOperator : public ::testing::TestWithParam<std::string> {};

TEST_P(EveryOperator, GivesTheSameOnTheGpuAsOnTheCpu) {
  const std::string& name = GetParam();
  const std::vector<Example> examples = examples_of(name);
  ASSERT_FALSE(examples.empty()) << "add an example of this operator to tests/operators/";
  // This is `check_operator_on_gpu`, but that a missing GPU is a failure.
  for (const Example& example : examples) {
    EXPECT_EQ(detail::find_gpu_faults(name, example, tolerance_of(name), is_only_on_cpu(name)),
              detail::Faults());
  }
}

INSTANTIATE_TEST_SUITE_P(Registry, EveryOperator, ::testing::ValuesIn(example_names()),
                         [](const auto& test) { return test_name(test.param); });

}  // namespace
}  // namespace stoker::testing
