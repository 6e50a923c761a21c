#include <stoker/scratchpad/gpu/gpu_device.h>
#include <stoker/testing/checking.h>
#include <stoker/testing/example_graph.h>

#include <cmath>
#include <cstdlib>

namespace stoker::testing::detail {
namespace {

/// Sets an environment variable while it exists.
class TemporarySetting {
 public:
  TemporarySetting(const char* name, const char* value) : name_(name) {
    if (const char* earlier = std::getenv(name)) {
      earlier_ = earlier;
    }
    setenv(name, value, 1);
  }
  TemporarySetting(const TemporarySetting&) = delete;
  TemporarySetting& operator=(const TemporarySetting&) = delete;
  ~TemporarySetting() { earlier_ ? setenv(name_, earlier_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> earlier_;
};

/// The same call on the GPU. Calls of the same operator that lead to it move too, so that an
/// expression is fused there. The rest stay, which gives both devices the very same inputs.
DataNode moved_to_gpu(const DataNode& data) {
  const Node& node = *data.producer();
  std::vector<DataNode> inputs(node.inputs.begin(), node.inputs.begin() + node.positional_inputs);
  for (DataNode& input : inputs) {
    if (input.producer()->schema == node.schema) {
      input = moved_to_gpu(input);
    }
  }
  Arguments arguments = node.arguments;
  arguments.push_back({"device", node.schema->allows_mixed ? "mixed" : "gpu"});
  if (node.seed) {
    arguments.push_back({"seed", *node.seed});
  }
  return make_node(*node.schema, inputs, arguments, node.origin,
                   /*draws_like=*/&node)[data.output()];
}

DataNode uploaded(const DataNode& data) { return data.gpu(); }

struct Outcome {
  std::vector<TensorList> outputs;
  /// The message of a user's error, if that came instead.
  std::optional<std::string> refusal;
};

Outcome outcome_of(Pipeline& pipeline, int batch) {
  const bool has_empty = batch == 1;
  feed_examples(pipeline, batch, has_empty);
  try {
    return {pipeline.run()};
  } catch (const Error& error) {
    if (!has_empty || !blames_the_input(error)) {
      throw;
    }
    return {{}, error.what()};
  }
}

std::string compare_outcomes(const Outcome& gpu, const Outcome& cpu, const Tolerance& tolerance) {
  if (gpu.refusal.has_value() != cpu.refusal.has_value()) {
    return gpu.refusal ? concat("only the GPU refuses it: ", *gpu.refusal)
                       : concat("only the CPU refuses it: ", *cpu.refusal);
  }
  for (size_t output = 0; output < gpu.outputs.size(); ++output) {
    const std::string difference =
        gpu.outputs[output].device().is_gpu()
            ? find_difference(gpu.outputs[output], cpu.outputs[output], tolerance)
            : "it is not on the GPU";
    if (!difference.empty()) {
      return concat("output ", output, ": ", difference);
    }
  }
  return "";
}

bool is_close(DType dtype, double found, double expected, const Tolerance& tolerance) {
  if (found == expected || !std::isfinite(expected)) {
    return found == expected || (std::isnan(found) && std::isnan(expected));
  }
  const double relative = dtype == DType::BFloat16 ? 0x1p-7 : is_half(dtype) ? 0x1p-10 : 0x1p-20;
  const double allowed =
      is_floating(dtype) ? tolerance.absolute + relative * std::abs(expected) : tolerance.integer;
  return std::abs(found - expected) <= allowed;
}

std::string outline(const Tensor& sample) {
  return concat(sample.dtype(), sample.shape(), sample.layout(), " from \"",
                sample.source() ? *sample.source() : "", '"');
}

std::string outline(const TensorList& batch) {
  return concat(batch.size(), " samples of ", batch.dtype(), " with the layout ", batch.layout());
}

}  // namespace

bool has_gpu() { return GpuDevice::count() > 0; }

Faults find_gpu_faults(std::string_view name, const Example& example, const Tolerance& tolerance,
                       bool is_only_uploaded) {
  return collect_faults(name, [&](Faults& faults) {
    const ExampleFolder folder;
    const Example checked = ending_in(name, example);
    const PipelineOptions options{.batch_size = kExampleBatchSize, .num_threads = 2, .seed = 1};
    // Pools hide overruns, and their absence hides missing order, so it takes both.
    for (const bool is_pooled : {true, false}) {
      const TemporarySetting pooling("STOKER_GPU_PASS_THROUGH", is_pooled ? "0" : "1");
      Pipeline cpu(make_example_graph(checked, folder), options);
      const Pipeline built(
          make_example_graph(checked, folder, is_only_uploaded ? uploaded : moved_to_gpu), options);
      Pipeline gpu = load_pipeline(built.serialize());
      for (int batch = 0; batch < (is_pooled ? 3 : 2); ++batch) {
        const Outcome expected = outcome_of(cpu, batch);
        const std::string difference =
            compare_outcomes(outcome_of(gpu, batch), expected, tolerance);
        if (!difference.empty()) {
          faults.push_back(concat("the GPU disagrees with the CPU on batch ", batch,
                                  is_pooled ? "" : " without pools", ": ", difference));
          return;
        }
      }
    }
  });
}

std::string find_difference(const TensorList& found, const TensorList& expected,
                            const Tolerance& tolerance) {
  if (outline(found) != outline(expected)) {
    return concat("it has ", outline(found), ", not ", outline(expected));
  }
  const TensorList left = found.to({});
  const TensorList right = expected.to({});
  for (int sample = 0; sample < left.size(); ++sample) {
    if (outline(left[sample]) != outline(right[sample])) {
      return concat("sample ", sample, " is ", outline(left[sample]), ", not ",
                    outline(right[sample]));
    }
    const ConstTensorView a = left[sample].view();
    const ConstTensorView b = right[sample].view();
    for (int64_t index = 0, size = a.size(); index < size; ++index) {
      if (!is_close(a.dtype, a.get<double>(index), b.get<double>(index), tolerance)) {
        return concat("element ", index, " of sample ", sample, " is ", a.get<double>(index),
                      ", not ", b.get<double>(index));
      }
    }
  }
  return "";
}

}  // namespace stoker::testing::detail
