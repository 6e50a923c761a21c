#pragma once

#include <stoker/pipeline/sample.h>
#include <stoker/pipeline/tensor_list.h>

namespace stoker {

/// What an operator sees when it needs all samples of a batch at once. Its own tasks run after
/// those that were submitted for its samples.
class SampleBatch : public TaskRunner {
 public:
  virtual int size() const = 0;
  virtual const TensorList& input(int index) const = 0;

  /// Lays an output's samples out back to back. Each is then written through `Sample::output`.
  virtual void reserve_output(int index, std::span<const Shape> shapes) = 0;

  /// Calls `visit` with one sample, on this thread.
  virtual void with_sample(int index, FunctionRef<void(Sample&)> visit) = 0;

  /// Calls `visit` with each sample and its index, spread over the pipeline's threads.
  virtual void for_each_sample(FunctionRef<void(Sample&, int)> visit) = 0;

 protected:
  SampleBatch() = default;
  SampleBatch(const SampleBatch&) = default;
  ~SampleBatch() = default;
};

}  // namespace stoker
