#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <string_view>

// What the CUDA runtime lacks, taken from the driver without linking to it. Private to this folder.

namespace stoker::cuda {

/// Throws `GpuError`, saying that Stoker could not `action`, unless `status` is success.
void check(cudaError_t status, std::string_view action);

/// The context that the runtime uses for a device.
CUcontext primary_context(int device);

/// Sets `event` to the end of all the work queued in `context`.
void record_all_streams(CUcontext context, cudaEvent_t event);

/// Makes a context current for a while. `cudaSetDevice` could not undo that on a thread that had
/// none: going back to device 0 would start a context there, at a cost of hundreds of megabytes.
/// Meanwhile this thread's calls do not spoil a graph that another thread is capturing.
class CurrentContext {
 public:
  /// A failure shows in the calls that follow.
  explicit CurrentContext(CUcontext context) noexcept;
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;
  ~CurrentContext();

 private:
  bool is_pushed_;
  cudaStreamCaptureMode other_mode_ = cudaStreamCaptureModeRelaxed;
};

}  // namespace stoker::cuda
