#pragma once

#include <stoker/pipeline/eager/eager_call.h>
#include <stoker/pipeline/gpu/gpu_call.h>
#include <stoker/pipeline/list_batch.h>

namespace stoker {

/// The steps of an eager call that differ between the CPU and a GPU.
class EagerDevice {
 public:
  using Outputs = std::vector<std::vector<Tensor>>;

  /// `stream` is as in `EagerCall`.
  EagerDevice(Device device, std::optional<GpuStream> stream);

  Device device() const { return pool().device(); }
  const BufferPool& pool() const;

  /// Makes the work start after the contents of `memory` are complete.
  void use(const std::shared_ptr<const void>& memory);

  /// Each input as `size` dense samples. Those that `uploads` marks are moved to the GPU.
  std::vector<TensorList> gather(std::span<const EagerCall::Samples> inputs, int size,
                                 const std::vector<bool>& uploads);

  /// Throws whatever the kernels find wrong with the data.
  Outputs run(const BatchCall& call);

  void copy(std::span<const kernels::CopyTask> copies);

  /// Ends the call, and lets the caller use the memory that it wrote.
  void finish(std::span<const std::shared_ptr<const void>> written);

 private:
  struct Shared;
  static Shared& shared();

  Shared& shared_ = shared();
  Worker worker_;
  std::optional<GpuCall> gpu_;
};

}  // namespace stoker
