#pragma once

#include <stoker/kernels/gpu/context.h>
#include <stoker/pipeline/list_batch.h>

namespace stoker {

/// Queues a `BatchCall` on a GPU. The operator runs for each sample on this thread, and the tasks
/// that it submits are then launched together: the first of every sample, then the second, and so
/// on.
class GpuBatch final : public ListBatch {
 public:
  /// `gpu` must be in a turn.
  GpuBatch(const BatchCall& call, Worker& worker, GpuContext& gpu)
      : ListBatch(call, worker, gpu.device_buffers()), gpu_(gpu) {}

  /// After `run`: what the kernels may yet report. The errors name the sample.
  std::vector<GpuFaults> take_faults() { return std::move(faults_); }

  Device device() const override { return gpu_.device(); }
  ConstTensorView to_device(const ConstTensorView& values) override;
  void reserve_output(int index, std::span<const Shape> shapes) override;
  void for_each_sample(FunctionRef<void(Sample&, int)> visit) override;

 private:
  static constexpr int kWholeBatch = -1;

  /// The tasks of one kind that have the same place in their samples' order.
  struct Launch {
    int round = 0;
    void (*start)(GpuContext&, const void*, size_t) = nullptr;
    std::vector<std::byte> tasks;
    std::vector<int> samples;
  };

  /// A result that is waiting for memory.
  struct Wanted {
    int sample = 0;
    Shape shape;
  };

  void compute() override;
  void allocate(int output, int sample, const Shape& shape) override;
  void enqueue(const GpuTask& task) override { enqueue_for(kWholeBatch, task); }
  void enqueue_for(int sample, const GpuTask& task) override;

  void check_input_sizes() const;
  void collect_tasks();
  void allocate_wanted();
  void start(const Launch& launch);

  GpuContext& gpu_;
  /// For each output. While there are any, this pass only serves to learn shapes.
  std::vector<std::vector<Wanted>> wanted_;
  std::vector<int> next_rounds_;
  int round_count_ = 0;
  std::vector<Launch> launches_;
  std::vector<GpuFaults> faults_;
};

}  // namespace stoker
