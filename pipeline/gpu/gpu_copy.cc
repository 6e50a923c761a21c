#include <stoker/kernels/copy/copy_task.h>
#include <stoker/pipeline/gpu/gpu_copy.h>
#include <stoker/pipeline/tensor_list_copy.h>

namespace stoker {

TensorList clone_on_gpu(GpuContext& gpu, const TensorList& batch) {
  constexpr int64_t kLongestTask = int64_t{1} << 30;
  TensorList copy = batch.allocate_like(batch.dtype(), gpu.device_buffers());
  std::vector<kernels::CopyTask> tasks;
  copy_samples(batch, copy, [&](std::byte* to, const std::byte* from, int64_t bytes) {
    for (int64_t done = 0; done < bytes; done += kLongestTask) {
      const Shape shape{std::min(kLongestTask, bytes - done)};
      tasks.push_back({ConstTensorView{from + done, DType::UInt8, shape},
                       TensorView{to + done, DType::UInt8, shape}});
    }
  });
  if (!tasks.empty()) {
    kernels::run(gpu, tasks);
  }
  return copy;
}

TensorList download(GpuContext& gpu, const TensorList& batch, std::optional<BufferPool> pool) {
  TensorList host = batch.allocate_like(batch.dtype(), std::move(pool));
  const TensorList packed = batch.is_contiguous() ? batch : clone_on_gpu(gpu, batch);
  gpu.copy(host[0].memory().get(), packed[0].memory().get(), batch.size_bytes());
  // Its copies are not to come from a pinned pool, which would not know who reads them.
  return TensorList(std::move(host).take_samples());
}

void order_after(const GpuContext& gpu, const TensorList& batch) {
  for (const GpuEventPtr& event : batch.ready_events()) {
    gpu.order_after(event);
  }
}

void publish(std::span<const Tensor> samples, const GpuEventPtr& ready) {
  for (size_t index = 0; index < samples.size(); ++index) {
    if (index == 0 || !have_one_owner(samples[index].memory(), samples[index - 1].memory())) {
      BufferPool::publish(samples[index].memory(), ready);
    }
  }
}

}  // namespace stoker
