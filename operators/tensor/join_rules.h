#pragma once

#include <stoker/pipeline/per_sample.h>

namespace stoker::operators {

/// Where `cat` or `stack` joins its inputs.
struct JoinAxis {
  /// An axis of the output.
  int axis = 0;
  /// Whether the inputs lack it.
  bool is_new = false;

  /// `axis` as an index among `rank` axes, negative ones counting from the last.
  static JoinAxis resolve(int64_t axis, int rank, bool is_new);

  /// Checks that the inputs fit together, and returns the output's spec, without a layout.
  TensorSpec infer(const InputSpecs& inputs) const;

  /// Checks and joins this sample's inputs.
  void run(Sample& sample) const;
};

/// The first layout that is not empty. With `must_agree`, any other such layout must equal it.
Layout first_layout(const InputSpecs& inputs, bool must_agree);

/// Throws unless `name` is absent or one letter.
void check_axis_name(const std::optional<Layout>& name);

}  // namespace stoker::operators
