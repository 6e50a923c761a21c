#pragma once

#include <stoker/pipeline/eager/destination.h>
#include <stoker/pipeline/executor/thread_pool.h>
#include <stoker/pipeline/node.h>
#include <stoker/pipeline/sample_batch.h>

namespace stoker {

/// Runs one operator on batches that are in memory, with no plan around it.
class EagerBatch final : public SampleBatch {
 public:
  /// Infers the outputs' specs. `inputs` are the positional ones, then the per-sample arguments.
  EagerBatch(const Node& node, const Operator& op, std::vector<TensorList> inputs, int size,
             Worker& worker, const BufferPool& pool);

  std::span<const TensorSpec> output_specs() const { return output_specs_; }

  /// Has a batch of one write its one output straight into `destination`, where that can be done.
  void write_into(const Destination& destination) { destination_ = &destination; }

  /// The samples of each output.
  std::vector<std::vector<Tensor>> run();

  int size() const override { return size_; }
  const TensorList& input(int index) const override { return inputs_[index]; }
  void reserve_output(int index, std::span<const Shape> shapes) override;
  void with_sample(int index, FunctionRef<void(Sample&)> visit) override;
  void for_each_sample(FunctionRef<void(Sample&, int)> visit) override;
  CpuContext& cpu() override { return worker_; }
  Scratchpad& storage() override { return worker_.storage(); }

 private:
  class EagerSample;

  void visit_on(Worker& worker, int index, FunctionRef<void(Sample&)> visit);

  const Node& node_;
  const Operator& op_;
  std::vector<TensorList> inputs_;
  int size_;
  Worker& worker_;
  const BufferPool& pool_;
  std::vector<TensorSpec> output_specs_;
  std::vector<std::vector<Tensor>> outputs_;
  const Destination* destination_ = nullptr;
};

}  // namespace stoker
