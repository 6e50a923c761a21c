#include <stoker/core/error.h>
#include <stoker/scratchpad/gpu/gpu_device.h>

namespace stoker {

int GpuDevice::count() { return 0; }

int GpuDevice::current() { return 0; }

GpuDevice& GpuDevice::at(int index) {
  throw GpuError("cannot use ", Device::gpu(index),
                 ": this Stoker was built without CUDA; build it where nvcc 13 is on the PATH, or "
                 "keep the data on the CPU");
}

std::optional<int> GpuDevice::holder_of(const void* /*pointer*/) { return std::nullopt; }

}  // namespace stoker
