#include <stoker/core/error.h>
#include <stoker/core/process.h>
#include <stoker/scratchpad/gpu/driver.h>
#include <stoker/scratchpad/gpu/gpu_device.h>

#include <map>
#include <mutex>

namespace stoker {
namespace {

using cuda::check;
using cuda::CurrentContext;

constexpr int kOldestMajor = 7;
constexpr int kOldestMinor = 5;

cudaStream_t native(GpuStream stream) { return static_cast<cudaStream_t>(stream.handle); }

/// A device's context, which a forked child must leave alone.
struct Context {
  CUcontext handle;
  ProcessStamp process;

  CurrentContext enter() const {
    if (process.is_inherited()) {
      throw GpuError(
          "CUDA was started before this process was forked, and cannot be used in it; start "
          "processes with \"spawn\"");
    }
    return CurrentContext(handle);
  }

  /// For destructors. Errors are ignored: at exit, CUDA may have shut down already.
  template <class Destroy>
  void clean_up(const Destroy& destroy) const noexcept {
    if (!process.is_inherited()) {
      const CurrentContext current(handle);
      if (destroy() != cudaSuccess) {
        static_cast<void>(cudaGetLastError());
      }
    }
  }
};

class CudaEvent final : public GpuEvent {
 public:
  explicit CudaEvent(const Context& context) : context_(context) {
    // Waiting must not spin, as the cores are needed for decoding.
    check(cudaEventCreateWithFlags(&handle_, cudaEventDisableTiming | cudaEventBlockingSync),
          "create an event");
  }
  CudaEvent(const CudaEvent&) = delete;
  CudaEvent& operator=(const CudaEvent&) = delete;
  ~CudaEvent() override {
    context_.clean_up([&] { return cudaEventDestroy(handle_); });
  }

  bool is_done() const override {
    const CurrentContext current = context_.enter();
    const cudaError_t status = cudaEventQuery(handle_);
    if (status == cudaErrorNotReady) {
      return false;
    }
    check(status, "finish its queued work");
    return true;
  }

  void wait() const override {
    const CurrentContext current = context_.enter();
    check(cudaEventSynchronize(handle_), "finish its queued work");
  }

  cudaEvent_t handle() const { return handle_; }

 private:
  const Context& context_;
  cudaEvent_t handle_ = nullptr;
};

class CudaDevice final : public GpuDevice {
 public:
  explicit CudaDevice(int index) : index_(index), context_{cuda::primary_context(index)} {
    const int major = attribute(cudaDevAttrComputeCapabilityMajor);
    const int minor = attribute(cudaDevAttrComputeCapabilityMinor);
    if (std::pair(major, minor) < std::pair(kOldestMajor, kOldestMinor)) {
      throw GpuError("cannot use ", Device::gpu(index), ": it has compute capability ", major, '.',
                     minor, ", and CUDA 13 needs 7.5 or later; keep the data on the CPU");
    }
    multiprocessors_ = attribute(cudaDevAttrMultiProcessorCount);
  }

  Device device() const override { return Device::gpu(index_); }
  int multiprocessor_count() const override { return multiprocessors_; }

  Buffer allocate(size_t bytes) override {
    const CurrentContext current = context_.enter();
    void* memory = nullptr;
    check_allocation(cudaMalloc(&memory, std::max<size_t>(bytes, 1)), bytes,
                     concat("on ", device()));
    return own(memory, cudaFree);
  }

  Buffer allocate_pinned(size_t bytes) override {
    const CurrentContext current = context_.enter();
    void* memory = nullptr;
    check_allocation(cudaHostAlloc(&memory, std::max<size_t>(bytes, 1), cudaHostAllocPortable),
                     bytes, "of pinned host memory");
    return own(memory, cudaFreeHost);
  }

  std::shared_ptr<const GpuStream> make_stream() override {
    const CurrentContext current = context_.enter();
    int least = 0;
    int greatest = 0;
    check(cudaDeviceGetStreamPriorityRange(&least, &greatest), "create a stream");
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, greatest),
          "create a stream");
    return {new GpuStream{stream}, [this](const GpuStream* owned) {
              context_.clean_up([&] { return cudaStreamDestroy(native(*owned)); });
              delete owned;
            }};
  }

  GpuEventPtr record(GpuStream stream) override {
    const CurrentContext current = context_.enter();
    auto event = std::make_shared<CudaEvent>(context_);
    check(cudaEventRecord(event->handle(), native(stream)), "record an event");
    return event;
  }

  GpuEventPtr record_all() override {
    const CurrentContext current = context_.enter();
    auto event = std::make_shared<CudaEvent>(context_);
    cuda::record_all_streams(context_.handle, event->handle());
    return event;
  }

  void order_after(GpuStream stream, const GpuEventPtr& event) override {
    if (event) {
      const CurrentContext current = context_.enter();
      check(cudaStreamWaitEvent(native(stream), static_cast<const CudaEvent&>(*event).handle(), 0),
            "make a stream wait");
    }
  }

  void copy(GpuStream stream, void* to, const void* from, size_t bytes) override {
    const CurrentContext current = context_.enter();
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, native(stream)), "start a copy");
  }

  void launch(GpuStream stream, const void* kernel, const LaunchShape& shape,
              void** arguments) override {
    require(shape.blocks <= INT32_MAX,
            "the batch is too large for one GPU launch; lower batch_size");
    const CurrentContext current = context_.enter();
    check(cudaLaunchKernel(kernel, dim3(shape.blocks), dim3(shape.threads), arguments,
                           shape.shared_bytes, native(stream)),
          "launch a kernel");
  }

 private:
  int attribute(cudaDeviceAttr which) const {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, index_), "describe the device");
    return value;
  }

  static void check_allocation(cudaError_t status, size_t bytes, std::string_view where) {
    if (status == cudaErrorMemoryAllocation) {
      static_cast<void>(cudaGetLastError());
      throw OutOfMemoryError("cannot allocate ", bytes, " bytes ", where,
                             "; lower batch_size or prefetch_queue_depth, or hold fewer batches");
    }
    check(status, "allocate memory");
  }

  Buffer own(void* memory, cudaError_t (*free)(void*)) {
    count_system_allocation();
    return {static_cast<std::byte*>(memory), [this, free](std::byte* start) {
              // CUDA says only that freeing may wait for the work that uses the memory.
              context_.clean_up([] { return cudaDeviceSynchronize(); });
              context_.clean_up([&] { return free(start); });
            }};
  }

  int index_;
  Context context_;
  int multiprocessors_ = 0;
};

/// Leaves `count` at zero on failure.
cudaError_t count_devices(int& count) {
  count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess) {
    static_cast<void>(cudaGetLastError());
    count = 0;
  }
  return status;
}

void check_exists(int index) {
  int count = 0;
  const cudaError_t status = count_devices(count);
  const std::string problem = concat("cannot use ", Device::gpu(index), ": ");
  if (status == cudaErrorInsufficientDriver) {
    throw GpuError(problem,
                   "there is no NVIDIA driver for CUDA 13; install version 580 or later, or keep "
                   "the data on the CPU");
  }
  if (status == cudaErrorNoDevice) {
    throw GpuError(problem,
                   "the driver shows no GPU; check CUDA_VISIBLE_DEVICES, or keep the data on the "
                   "CPU");
  }
  if (status == cudaErrorInitializationError) {
    throw GpuError(problem,
                   "CUDA cannot start, as happens in a process forked from one that used it; start "
                   "processes with \"spawn\"");
  }
  check(status, "count the GPUs");
  if (index < 0 || index >= count) {
    throw GpuError(problem, "this process sees ", count, count == 1 ? " GPU" : " GPUs",
                   ", numbered from 0; choose another 'device_id', or check CUDA_VISIBLE_DEVICES");
  }
}

}  // namespace

int GpuDevice::count() {
  int count = 0;
  count_devices(count);
  return count;
}

int GpuDevice::current() {
  int index = 0;
  if (cudaGetDevice(&index) != cudaSuccess) {
    static_cast<void>(cudaGetLastError());
    return 0;
  }
  return index;
}

GpuDevice& GpuDevice::at(int index) {
  // Never destroyed: tensors may outlive everything else.
  static auto* const mutex = new std::mutex;
  static auto* const devices = new std::map<int, CudaDevice>;
  const std::lock_guard lock(*mutex);
  if (!devices->contains(index)) {
    check_exists(index);
  }
  return devices->try_emplace(index, index).first->second;
}

std::optional<int> GpuDevice::holder_of(const void* pointer) {
  cudaPointerAttributes attributes{};
  if (cudaPointerGetAttributes(&attributes, pointer) != cudaSuccess) {
    static_cast<void>(cudaGetLastError());
    return std::nullopt;
  }
  const bool is_on_device =
      attributes.type == cudaMemoryTypeDevice || attributes.type == cudaMemoryTypeManaged;
  return is_on_device ? std::optional(attributes.device) : std::nullopt;
}

}  // namespace stoker
