#pragma once

#include <stoker/pipeline/executor/batch_state.h>
#include <stoker/pipeline/list_batch.h>

namespace stoker {

/// A step as a call on whole lists, of the samples that take its branch. There must be some.
class StepCall {
 public:
  StepCall(BatchState& batch, const Plan::Step& step);
  StepCall(const StepCall&) = delete;
  StepCall& operator=(const StepCall&) = delete;

  const BatchCall& call() const { return call_; }

  /// One of the call's results, with each sample in its place in the batch.
  std::vector<Tensor> in_place(std::vector<Tensor> results) const;

 private:
  int batch_size_;
  std::vector<int> takers_;
  std::vector<TensorList> parts_;
  BatchCall call_;
};

}  // namespace stoker
