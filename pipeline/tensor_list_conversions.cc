// The members of `TensorList` that copy elements, on either device.

#include <stoker/kernels/convert/convert.h>
#include <stoker/kernels/copy/copy_task.h>
#include <stoker/pipeline/gpu/gpu_call.h>
#include <stoker/pipeline/gpu/gpu_copy.h>
#include <stoker/pipeline/tensor_list_copy.h>

namespace stoker {
namespace {

/// Has `make` queue work on `device` that reads `input`, and waits for its result.
TensorList made_on(Device device, const TensorList& input,
                   FunctionRef<TensorList(GpuContext&)> make) {
  GpuCall call(device);
  order_after(call.gpu(), input);
  TensorList result = make(call.gpu());
  publish(result.samples(), call.finish());
  return result;
}

}  // namespace

TensorList TensorList::to(Device device) const {
  if (device == device_) {
    return *this;
  }
  require(size() > 0, "the batch has no samples");
  if (!device.is_gpu()) {
    return made_on(device_, *this, [&](GpuContext& gpu) { return download(gpu, *this, {}); });
  }
  // A copy on another GPU is also what waits for that one's default stream.
  const TensorList packed = is_contiguous() && !device_.is_gpu() ? *this : clone();
  return made_on(device, packed, [&](GpuContext& gpu) {
    TensorList moved = allocate_like(dtype(), gpu.device_buffers());
    gpu.copy(moved[0].memory().get(), packed[0].memory().get(), size_bytes());
    return moved;
  });
}

TensorList TensorList::astype(DType dtype) const {
  if (dtype == spec_.dtype) {
    return *this;
  }
  if (device_.is_gpu()) {
    return made_on(device_, *this, [&](GpuContext& gpu) {
      TensorList converted = allocate_like(dtype, gpu.device_buffers());
      std::vector<kernels::CopyTask> tasks;
      tasks.reserve(size());
      for (int index = 0; index < size(); ++index) {
        tasks.push_back({samples_[index].view(), converted[index].mutable_view()});
      }
      kernels::run(gpu, tasks);
      return converted;
    });
  }
  TensorList converted = allocate_like(dtype, pool_);
  for (int index = 0; index < size(); ++index) {
    const ConstTensorView from = samples_[index].view();
    kernels::convert(from.data, from.dtype, converted[index].memory().get(), dtype, from.size());
  }
  return converted;
}

TensorList TensorList::clone(const std::optional<BufferPool>& pool) const {
  if (device_.is_gpu()) {
    return made_on(device_, *this, [&](GpuContext& gpu) { return clone_on_gpu(gpu, *this); });
  }
  TensorList copy = allocate_like(dtype(), pool ? pool : pool_);
  copy_samples(*this, copy);
  return copy;
}

}  // namespace stoker
