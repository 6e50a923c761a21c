#include <stoker/pipeline/gpu/gpu_call.h>

#include <map>

namespace stoker {

GpuContext& shared_gpu(int device_index) {
  // Never destroyed: a call may be running at exit.
  static auto* const mutex = new std::mutex;
  static auto* const contexts = new std::map<int, GpuContext>;
  const std::lock_guard lock(*mutex);
  return contexts->try_emplace(device_index, device_index).first->second;
}

GpuCall::GpuCall(Device device, std::optional<GpuStream> stream)
    : gpu_(shared_gpu(device.index)),
      stream_(stream),
      last_awaited_(gpu_.hardware().record(stream.value_or(GpuStream{}))),
      turn_(gpu_) {
  gpu_.order_after(last_awaited_);
  gpu_.age();
}

GpuCall::~GpuCall() {
  if (!is_finished_) {
    gpu_.drain();
  }
}

void GpuCall::use(const std::shared_ptr<const void>& memory) {
  const GpuEventPtr ready = BufferPool::ready_event(memory);
  if (std::exchange(last_awaited_, ready) != ready) {
    gpu_.order_after(ready);
  }
}

GpuEventPtr GpuCall::finish() {
  GpuEventPtr done = gpu_.record();
  if (stream_) {
    gpu_.hardware().order_after(*stream_, done);
  } else {
    std::exchange(done, nullptr)->wait();
  }
  is_finished_ = true;
  return done;
}

}  // namespace stoker
