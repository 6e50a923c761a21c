#include <stoker/pipeline/node.h>

#include <cstdlib>

#include "gpu/pipeline/pipeline_testing.h"
#include "operators/examples.h"
#include "support/errors.h"

namespace stoker::testing {
namespace {

/// The same call with `device` set. Calls of the same operator that lead to it move too, so that
/// an expression is fused there. The rest stay, which gives both devices the very same inputs.
DataNode moved_to(const char* device, const DataNode& data) {
  const Node& node = *data.producer();
  std::vector<DataNode> inputs(node.inputs.begin(), node.inputs.begin() + node.positional_inputs);
  for (DataNode& input : inputs) {
    if (input.producer()->schema == node.schema) {
      input = moved_to(device, input);
    }
  }
  Arguments arguments = node.arguments;
  arguments.push_back({"device", device});
  return make_node(*node.schema, inputs, arguments, node.origin,
                   /*draws_like=*/&node)[data.output()];
}

DataNode on_gpu(const DataNode& data) {
  const OperatorSchema& schema = *data.producer()->schema;
  constexpr std::string_view kOnlyOnCpu[] = {
      "bbox_rotate",           "decoders.audio",
      "decoders.numpy",        "experimental.peek_image_shape",
      "external_source",       "io.file.read",
      "peek_image_shape",      "power_spectrum",
      "random_crop_generator", "transforms.combine"};
  if (std::ranges::count(kOnlyOnCpu, schema.name) > 0) {
    return data.gpu();
  }
  return moved_to(schema.allows_mixed ? "mixed" : "gpu", data);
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

/// The batch, or else the message of the user's error.
std::variant<std::vector<TensorList>, std::string> outcome(Pipeline& pipeline, int batch) {
  feed_examples(pipeline, batch, /*has_empty=*/batch == 1);
  try {
    return pipeline.run();
  } catch (const ArgumentError& error) {
    return error.what();
  } catch (const DataError& error) {
    return error.what();
  }
}

void compare(Pipeline& cpu, Pipeline& gpu, int batch, const Tolerance& tolerance) {
  const auto expected = outcome(cpu, batch);
  const auto found = outcome(gpu, batch);
  if (const auto* message = std::get_if<std::string>(&found)) {
    ASSERT_EQ(expected.index(), found.index()) << *message;
    return;
  }
  ASSERT_EQ(expected.index(), found.index()) << std::get<std::string>(expected);
  for (size_t output = 0; output < std::get<0>(found).size(); ++output) {
    EXPECT_EQ(std::get<0>(found)[output].device(), Device::gpu());
    expect_close(std::get<0>(found)[output], std::get<0>(expected)[output], tolerance);
  }
}

class EveryOperator : public ::testing::TestWithParam<std::string> {
 protected:
  void TearDown() override { unsetenv("STOKER_GPU_PASS_THROUGH"); }

  static std::vector<Example> examples() {
    std::vector<Example> found;
    const Examples all = all_examples();
    for (auto [example, last] = all.equal_range(GetParam()); example != last; ++example) {
      found.push_back(example->second);
    }
    return found;
  }
};

// Pools hide overruns, and their absence hides missing order, so it takes both.
TEST_P(EveryOperator, GivesTheSameOnTheGpuAsOnTheCpu) {
  const ExampleFolder folder;
  ASSERT_FALSE(examples().empty()) << "add an example of this operator to tests/operators/";
  for (const Example& example : examples()) {
    const PipelineOptions options{.batch_size = kExampleBatchSize, .num_threads = 2, .seed = 1};
    for (const char* passes_through : {"0", "1"}) {
      setenv("STOKER_GPU_PASS_THROUGH", passes_through, 1);
      Pipeline cpu(make_example_graph(example, folder), options);
      const Pipeline built(make_example_graph(example, folder, on_gpu), options);
      Pipeline gpu = load_pipeline(built.serialize());
      for (int batch = 0; batch < (passes_through[0] == '0' ? 3 : 2); ++batch) {
        SCOPED_TRACE(concat("batch ", batch, ", STOKER_GPU_PASS_THROUGH=", passes_through));
        compare(cpu, gpu, batch, tolerance_of(GetParam()));
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Registry, EveryOperator, ::testing::ValuesIn(example_names()),
                         [](const auto& test) { return test_name(test.param); });

}  // namespace
}  // namespace stoker::testing
