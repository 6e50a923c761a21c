#pragma once

#include <stoker/pipeline/executor/thread_pool.h>
#include <stoker/pipeline/node.h>
#include <stoker/pipeline/sample_batch.h>

#include <functional>

namespace stoker {

/// One operator, and whole batches for it to run on.
struct BatchCall {
  const Node& node;
  const Operator& op;
  int size = 0;
  /// What messages call each sample, if not by its number in the call.
  std::span<const int> places;
  /// The positional inputs, then the per-sample arguments.
  std::vector<const TensorList*> inputs;
  std::vector<TensorSpec> input_specs;
  std::vector<TensorSpec> output_specs;
  /// If there are any, they run in the place of `op`, which is the last of them.
  std::span<const FusedCall> fused;
  /// A sample's random numbers. Empty unless the operator is random.
  std::function<Rng(int sample)> rng;
  /// For a batch of one with one output: memory of a shape to write straight into, if there is any.
  std::function<std::optional<Tensor>(const Shape&)> destination;
  /// Empty if nobody counts them.
  std::function<void(int sample, const TokenCount&)> count_tokens;
};

/// Runs a `BatchCall` on the CPU, with no plan around it. Errors name the sample, but not the
/// operator.
class ListBatch : public SampleBatch {
 public:
  /// The outputs come from `pool`.
  ListBatch(const BatchCall& call, Worker& worker, const BufferPool& pool)
      : call_(call), worker_(worker), pool_(pool) {}
  virtual ~ListBatch() = default;

  /// The samples of each output. Call it once.
  std::vector<std::vector<Tensor>> run();

  int size() const final { return call_.size; }
  const TensorList& input(int index) const final;
  void reserve_output(int index, std::span<const Shape> shapes) override;
  void with_sample(int index, FunctionRef<void(Sample&)> visit) final;
  void for_each_sample(FunctionRef<void(Sample&, int)> visit) override;
  CpuContext& cpu() final { return worker_; }
  Scratchpad& storage() final { return worker_.storage(); }

 protected:
  const BatchCall& call() const { return call_; }
  const BufferPool& pool() const { return pool_; }
  Tensor& result(int output, int sample) { return outputs_[output][sample]; }
  /// Where a sample came from, or its number. Empty if it is the only one and has no source.
  std::string describe_sample(int index) const;

  /// Calls the operator for every sample.
  virtual void compute();
  /// Gives memory to a result that has none. It may leave it without, if it will `compute` again.
  virtual void allocate(int output, int sample, const Shape& shape);
  /// `TaskRunner::enqueue`, for one sample.
  virtual void enqueue_for(int /*sample*/, const GpuTask& /*task*/) {}

 private:
  class ListSample;

  SourceInfo inherited_source(int index) const;
  void visit_on(Worker& worker, int index, FunctionRef<void(Sample&)> visit);

  const BatchCall& call_;
  Worker& worker_;
  const BufferPool& pool_;
  std::vector<std::vector<Tensor>> outputs_;
};

}  // namespace stoker
