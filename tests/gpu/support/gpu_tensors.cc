#include "gpu/support/gpu_tensors.h"

#include <stoker/core/random.h>

namespace stoker::testing {

TensorView GpuTensors::allocate(DType dtype, const Shape& shape, int64_t skew) {
  std::byte* start = keep(gpu_.hardware().allocate((shape.volume() + skew) * size_of(dtype)));
  return {start + skew * size_of(dtype), dtype, shape};
}

std::vector<TensorView> GpuTensors::allocate_batch(DType dtype, std::span<const Shape> shapes) {
  int64_t total = 0;
  for (const Shape& shape : shapes) {
    total += shape.volume();
  }
  std::byte* next = allocate(dtype, {total}).data;
  std::vector<TensorView> batch;
  for (const Shape& shape : shapes) {
    batch.push_back({next, dtype, shape});
    next += batch.back().size_bytes();
  }
  return batch;
}

std::vector<TensorView> GpuTensors::noise_batch(DType dtype, std::span<const Shape> shapes) {
  constexpr int64_t kPeriod = 65521;
  const std::vector<TensorView> batch = allocate_batch(dtype, shapes);
  std::byte* const start = batch.front().data;
  const int64_t bytes = batch.back().data + batch.back().size_bytes() - start;

  const int64_t count = std::min(kPeriod, bytes / size_of(dtype));
  const TensorView noise{
      keep(gpu_.hardware().allocate_pinned(count * size_of(dtype))), dtype, {count}};
  Rng rng(kept_.size(), 0);
  for (int64_t index = 0; index < count; ++index) {
    noise.set(index, rng.uniform(1, 100));
  }
  gpu_.copy(start, noise.data, noise.size_bytes());
  for (int64_t filled = noise.size_bytes(); filled < bytes; filled *= 2) {
    gpu_.copy(start + filled, start, std::min(filled, bytes - filled));
  }
  return batch;
}

TensorView GpuTensors::upload(const ConstTensorView& host, int64_t skew) {
  const TensorView device = allocate(host.dtype, host.shape, skew);
  std::byte* pinned = keep(gpu_.hardware().allocate_pinned(host.size_bytes()));
  std::ranges::copy(host.bytes(), pinned);
  gpu_.copy(device.data, pinned, host.size_bytes());
  return device;
}

TensorView GpuTensors::download(const ConstTensorView& device) {
  const TensorView host{keep(allocate_buffer(device.size_bytes())), device.dtype, device.shape};
  gpu_.copy(host.data, device.data, device.size_bytes());
  finish();
  return host;
}

void GpuTensors::finish() {
  const std::vector<GpuFaults> reported = gpu_.take_faults();
  gpu_.record()->wait();
  for (const GpuFaults& faults : reported) {
    faults.check();
  }
}

std::byte* GpuTensors::keep(Buffer memory) { return kept_.emplace_back(std::move(memory)).get(); }

}  // namespace stoker::testing
