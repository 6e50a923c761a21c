#include <stoker/operators/transforms/frame_values.h>

namespace stoker::operators {

bool has_any_sequence(const InputSpecs& inputs, ArgumentList arguments) {
  for (int input = 0; input < inputs.size(); ++input) {
    if (is_sequence(inputs[input].layout)) {
      return true;
    }
  }
  return std::ranges::any_of(arguments, [&](const PerSampleBase* argument) {
    return !argument->is_constant() && is_sequence(inputs[*argument].layout);
  });
}

std::optional<int64_t> common_frame_count(const Sample& sample, ArgumentList arguments) {
  std::optional<int64_t> count;
  const auto consider = [&](int input) {
    if (is_sequence(sample.input_spec(input).layout) && count.value_or(1) == 1) {
      count = sample.input_shape(input)[0];
    }
  };
  for (int input = 0; input < sample.input_count(); ++input) {
    consider(input);
  }
  for (const PerSampleBase* argument : arguments) {
    if (!argument->is_constant()) {
      consider(argument->input());
    }
  }
  return count;
}

}  // namespace stoker::operators
