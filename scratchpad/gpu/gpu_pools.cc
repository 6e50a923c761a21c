#include <stoker/scratchpad/gpu/gpu_pools.h>
#include <stoker/scratchpad/memory_source.h>

#include <cstdlib>

namespace stoker {
namespace {

class StreamMemory : public MemorySource {
 public:
  StreamMemory(GpuDevice& gpu, std::shared_ptr<const GpuStream> stream, Pooling pooling)
      : gpu_(gpu), stream_(std::move(stream)), pooling_(pooling) {}

  bool is_free_at_once() const override { return false; }
  bool is_pass_through() const override { return pooling_ == Pooling::PassThrough; }

  // Freeing stalls the whole device, so a size that ragged batches need now and then must stay.
  int64_t stale_age() const override { return 1024; }

 protected:
  GpuDevice& gpu() const { return gpu_; }
  GpuStream stream() const { return *stream_; }

 private:
  GpuDevice& gpu_;
  std::shared_ptr<const GpuStream> stream_;
  Pooling pooling_;
};

class DeviceMemory final : public StreamMemory {
 public:
  using StreamMemory::StreamMemory;

  Device device() const override { return gpu().device(); }
  Buffer allocate(size_t bytes) const override { return gpu().allocate(bytes); }

  GpuEventPtr pending_work(bool was_published) const override {
    return was_published ? gpu().record_all() : nullptr;
  }

  void wait_for(const GpuEventPtr& work) const override { gpu().order_after(stream(), work); }
};

class PinnedMemory final : public StreamMemory {
 public:
  using StreamMemory::StreamMemory;

  Buffer allocate(size_t bytes) const override { return gpu().allocate_pinned(bytes); }

  GpuEventPtr pending_work(bool was_published) const override {
    return was_published ? gpu().record_all() : gpu().record(stream());
  }

  // This is what keeps a host that queues work faster than the GPU does it from pinning all memory.
  bool prefers_waiting(int blocks, size_t bytes) const override {
    return blocks >= 2 && bytes >= (size_t{4} << 20);
  }

  void wait_for(const GpuEventPtr& work) const override { work->wait(); }
};

}  // namespace

Pooling default_gpu_pooling() {
  const char* setting = std::getenv("STOKER_GPU_PASS_THROUGH");
  return setting != nullptr && std::string_view(setting) == "1" ? Pooling::PassThrough
                                                                : Pooling::Cached;
}

BufferPool device_pool(GpuDevice& gpu, std::shared_ptr<const GpuStream> stream, Pooling pooling) {
  return BufferPool(std::make_unique<DeviceMemory>(gpu, std::move(stream), pooling));
}

BufferPool pinned_pool(GpuDevice& gpu, std::shared_ptr<const GpuStream> stream, Pooling pooling) {
  return BufferPool(std::make_unique<PinnedMemory>(gpu, std::move(stream), pooling));
}

}  // namespace stoker
