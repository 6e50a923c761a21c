#include <stoker/core/process.h>
#include <stoker/pipeline/eager/eager_device.h>
#include <stoker/pipeline/gpu/gpu_batch.h>
#include <stoker/pipeline/gpu/upload.h>

namespace stoker {

/// The threads and memory that all eager calls of a process share.
struct EagerDevice::Shared {
  ProcessStamp process;
  BufferPool buffers;
  BufferPool scratch_buffers;
  ThreadPool threads{available_cpus() - 1, scratch_buffers};
};

EagerDevice::Shared& EagerDevice::shared() {
  // Never destroyed: a call may be running at exit, and a forked child has lost the threads.
  static std::atomic<Shared*> current{nullptr};
  Shared* seen = current.load();
  if (seen == nullptr || seen->process.is_inherited()) {
    auto made = std::make_unique<Shared>();
    if (current.compare_exchange_strong(seen, made.get())) {
      seen = made.release();
    }
  }
  return *seen;
}

EagerDevice::EagerDevice(Device device, std::optional<GpuStream> stream)
    : worker_(shared_.threads, shared_.scratch_buffers) {
  shared_.buffers.age();
  shared_.scratch_buffers.age();
  if (device.is_gpu()) {
    gpu_.emplace(device, stream);
  }
}

const BufferPool& EagerDevice::pool() const {
  return gpu_ ? gpu_->gpu().device_buffers() : shared_.buffers;
}

void EagerDevice::use(const std::shared_ptr<const void>& memory) {
  if (gpu_) {
    gpu_->use(memory);
  }
}

std::vector<TensorList> EagerDevice::gather(std::span<const EagerCall::Samples> inputs, int size,
                                            const std::vector<bool>& uploads) {
  std::vector<TensorList> lists;
  std::vector<kernels::CopyTask> gpu_copies;
  std::vector<Upload::Item> items;
  for (const EagerCall::Samples& samples : inputs) {
    std::vector<Tensor> dense;
    dense.reserve(size);
    for (const StridedTensor& sample : samples) {
      if (!sample.device.is_gpu()) {
        dense.push_back(sample.to_dense(&shared_.buffers));
        continue;
      }
      use(sample.owner);
      dense.push_back(sample.to_dense(&pool(), gpu_copies));
    }
    dense.resize(size, dense.front());
    lists.emplace_back(std::move(dense));
    if (uploads[lists.size() - 1]) {
      items.push_back({lists.back()});
    }
  }
  copy(gpu_copies);
  if (!items.empty()) {
    Upload upload(gpu_->gpu(), 0);
    upload.gather(worker_, std::move(items));
    std::vector<TensorList> uploaded = upload.send(gpu_->gpu());
    for (size_t index = 0, next = 0; index < lists.size(); ++index) {
      if (uploads[index]) {
        lists[index] = std::move(uploaded[next++]);
      }
    }
  }
  return lists;
}

EagerDevice::Outputs EagerDevice::run(const BatchCall& call) {
  if (!gpu_) {
    return ListBatch(call, worker_, shared_.buffers).run();
  }
  GpuBatch batch(call, worker_, gpu_->gpu());
  Outputs outputs = batch.run();
  for (const GpuFaults& faults : batch.take_faults()) {
    gpu_->gpu().record()->wait();
    faults.check();
  }
  return outputs;
}

void EagerDevice::copy(std::span<const kernels::CopyTask> copies) {
  if (!gpu_) {
    for (const kernels::CopyTask& task : copies) {
      kernels::run(worker_, task);
    }
  } else if (!copies.empty()) {
    kernels::run(gpu_->gpu(), copies);
  }
}

void EagerDevice::finish(std::span<const std::shared_ptr<const void>> written) {
  if (gpu_) {
    const GpuEventPtr done = gpu_->finish();
    for (const std::shared_ptr<const void>& memory : written) {
      BufferPool::publish(memory, done);
    }
  }
}

}  // namespace stoker
