#include "devices.h"

#include <stoker/pipeline/gpu/gpu_call.h>
#include <stoker/pipeline/tensor_list.h>

#include <cstring>

#include "gil.h"

namespace stoker::python {
namespace {

GpuEventPtr ready_event(const Tensor& tensor) {
  return is_shared_reference(tensor.memory()) ? shared_gpu(tensor.device().index).record()
                                              : BufferPool::ready_event(tensor.memory());
}

}  // namespace

GpuStream import_stream(int gpu_index) { return shared_gpu(gpu_index).stream(); }

void import_after(const StridedTensor& tensor, GpuStream stream) {
  if (tensor.device.is_gpu()) {
    const GpuContext& gpu = shared_gpu(tensor.device.index);
    gpu.order_after(gpu.hardware().record(stream));
  }
}

void wait_for(const Tensor& tensor) {
  if (const GpuEventPtr ready = tensor.device().is_gpu() ? ready_event(tensor) : nullptr) {
    ready->wait();
  }
}

void order_before(const Tensor& tensor, GpuStream stream) {
  if (tensor.device().is_gpu()) {
    GpuDevice::at(tensor.device().index).order_after(stream, ready_event(tensor));
  }
}

Tensor copy_of(const Tensor& tensor) {
  // Flat, since a tensor may have more axes than a sample can.
  const TensorList flat({tensor.alias(0, tensor.dtype(), {tensor.shape().volume()}, {})});
  return flat.clone()[0].alias(0, tensor.dtype(), tensor.shape(), {});
}

void copy_out(const Tensor& tensor, void* destination, GpuStream stream, bool waits) {
  const std::span<const std::byte> bytes = tensor.view().bytes();
  if (bytes.empty()) {
    return;
  }
  require(destination != nullptr, "'ptr' is null; give the address of ", bytes.size(), " bytes");
  if (!tensor.device().is_gpu()) {
    std::memmove(destination, bytes.data(), bytes.size());
    return;
  }
  GpuDevice& gpu = GpuDevice::at(tensor.device().index);
  order_before(tensor, stream);
  gpu.copy(stream, destination, bytes.data(), bytes.size());
  if (waits) {
    gpu.record(stream)->wait();
  }
}

Device gpu_holding(const StridedView& view) {
  if (const GpuIndex holder = GpuDevice::holder_of(view.data)) {
    return shared_gpu(*holder).device();
  }
  // This is what explains a missing driver.
  const Device current = GpuDevice::at(GpuDevice::current()).device();
  require(
      view.shape.volume() == 0,
      "its __cuda_array_interface__ points to no GPU's memory; give host data as a NumPy array");
  return current;
}

}  // namespace stoker::python
