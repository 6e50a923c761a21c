#pragma once

#include <stoker/pipeline/strided_tensor.h>

#include <optional>

// Devices and streams as Python names them, and the ordering of memory that crosses over.

namespace stoker::python {

/// Empty for the host.
using GpuIndex = std::optional<int>;

inline Device device_at(GpuIndex index) { return index ? Device::gpu(*index) : Device{}; }

inline GpuIndex index_of(Device device) {
  return device.is_gpu() ? GpuIndex(device.index) : std::nullopt;
}

inline std::byte* pointer_at(uintptr_t address) {
  return reinterpret_cast<std::byte*>(address);  // NOLINT(performance-no-int-to-ptr)
}

inline GpuStream stream_at(uintptr_t handle) { return {pointer_at(handle)}; }

/// The stream on which another library's memory is to be made ready before Stoker reads it.
GpuStream import_stream(int gpu_index);

/// Makes Stoker read `tensor` after what is queued on `stream`. Nothing is done for host memory.
void import_after(const StridedTensor& tensor, GpuStream stream);

/// As `Tensor::wait` and `order_before`, but also for memory that was imported.
void wait_for(const Tensor& tensor);
void order_before(const Tensor& tensor, GpuStream stream);

/// A copy on the same device, without the layout.
Tensor copy_of(const Tensor& tensor);

/// Copies the elements to `destination`. From a GPU, that is queued on `stream`.
void copy_out(const Tensor& tensor, void* destination, GpuStream stream, bool waits);

/// The GPU that an imported array is on. Throws if it is not in any GPU's memory.
Device gpu_holding(const StridedView& view);

}  // namespace stoker::python
