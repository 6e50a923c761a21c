#pragma once

#include <stoker/kernels/gpu/context.h>
#include <stoker/pipeline/tensor.h>

namespace stoker {

/// The context that all work outside pipelines shares on a device. Memory that is borrowed from
/// another library is to be made ready on its stream.
GpuContext& shared_gpu(int device_index);

/// One piece of work outside a pipeline: a turn of `shared_gpu`, fitted into the caller's order.
class GpuCall {
 public:
  /// With `stream`, the work behaves as if it were queued there. Without, it starts after what is
  /// queued on the default stream, and the host waits for it.
  explicit GpuCall(Device device, std::optional<GpuStream> stream = {});
  GpuCall(const GpuCall&) = delete;
  GpuCall& operator=(const GpuCall&) = delete;
  /// Waits if it was not finished, as its kernels may be using memory that is about to go.
  ~GpuCall();

  GpuContext& gpu() const { return gpu_; }

  /// Makes the work start after the contents of `memory` are complete.
  void use(const std::shared_ptr<const void>& memory);

  /// Call when all is queued. Returns the event to publish the results with.
  GpuEventPtr finish();

 private:
  GpuContext& gpu_;
  std::optional<GpuStream> stream_;
  /// Recorded before the turn, so that a forked child fails before it waits for a lost thread's
  /// lock.
  GpuEventPtr last_awaited_;
  GpuContext::Turn turn_;
  bool is_finished_ = false;
};

}  // namespace stoker
