#pragma once

#include <stoker/pipeline/argument.h>
#include <stoker/pipeline/eager/destination.h>
#include <stoker/pipeline/operator.h>

namespace stoker {

/// One operator, run at once on data in memory, on the calling thread and a shared pool.
struct EagerCall {
  /// The samples of a batch. One sample stands for all, if other inputs have more.
  using Samples = std::vector<StridedTensor>;

  struct Result {
    /// The samples of each output. It is empty when `out` is given.
    std::vector<std::vector<Tensor>> outputs;
    /// The one output is to be viewed with its last axis moved to second place.
    bool is_channels_last = false;
  };

  /// Whether an operator has no state, which is what an eager call needs.
  static bool can_run(const OperatorSchema& schema);

  /// Errors name the operator and `origin`.
  Result run() const;

  const OperatorSchema* schema = nullptr;
  std::string origin;
  std::vector<Samples> inputs;
  Arguments arguments;
  std::vector<std::pair<std::string, Samples>> per_sample_arguments;
  /// For each output, where each sample goes. Empty to allocate them.
  std::vector<std::vector<Destination>> out;
  /// If the first input is one channels-last sample, as PyTorch means it, the result is too.
  bool keeps_channels_last = false;
  /// With it, a call on a GPU behaves as if it were queued there. Without, it starts after what is
  /// queued on the default stream, and is waited for.
  std::optional<GpuStream> stream;
};

}  // namespace stoker
