#include <stoker/core/error.h>
#include <stoker/scratchpad/gpu/driver.h>

#include <atomic>

namespace stoker::cuda {
namespace {

template <class Function>
Function* find_in_driver(const char* name) {
  void* address = nullptr;
  cudaDriverEntryPointQueryResult result{};
  check(cudaGetDriverEntryPointByVersion(name, &address, 13000, cudaEnableDefault, &result),
        "load the NVIDIA driver");
  if (address == nullptr) {
    throw GpuError("the NVIDIA driver has no ", name, "; install version 580 or later");
  }
  return reinterpret_cast<Function*>(address);
}

struct Driver {
  decltype(&cuDeviceGet) get_device = find_in_driver<decltype(cuDeviceGet)>("cuDeviceGet");
  decltype(&cuDevicePrimaryCtxRetain) retain =
      find_in_driver<decltype(cuDevicePrimaryCtxRetain)>("cuDevicePrimaryCtxRetain");
  decltype(&cuCtxPushCurrent) push = find_in_driver<decltype(cuCtxPushCurrent)>("cuCtxPushCurrent");
  decltype(&cuCtxPopCurrent) pop = find_in_driver<decltype(cuCtxPopCurrent)>("cuCtxPopCurrent");
  decltype(&cuCtxRecordEvent) record =
      find_in_driver<decltype(cuCtxRecordEvent)>("cuCtxRecordEvent");
};

// Set before any context exists, so that entering and leaving one cannot throw.
std::atomic<const Driver*> loaded_driver{nullptr};

const Driver& load_driver() {
  static const Driver functions;
  loaded_driver = &functions;
  return functions;
}

const Driver& driver() noexcept { return *loaded_driver; }

/// The driver and the runtime number their errors alike.
void check_driver(CUresult status, std::string_view action) {
  check(static_cast<cudaError_t>(status), action);
}

}  // namespace

void check(cudaError_t status, std::string_view action) {
  if (status != cudaSuccess) [[unlikely]] {
    // Or another library that shares the runtime would report it as its own.
    static_cast<void>(cudaGetLastError());
    throw GpuError("CUDA could not ", action, ": ", cudaGetErrorString(status), " (",
                   cudaGetErrorName(status), ")");
  }
}

CUcontext primary_context(int device) {
  CUdevice handle = 0;
  CUcontext context = nullptr;
  const std::string action = concat("start on gpu:", device);
  check_driver(load_driver().get_device(&handle, device), action);
  check_driver(driver().retain(&context, handle), action);
  return context;
}

void record_all_streams(CUcontext context, cudaEvent_t event) {
  check_driver(driver().record(context, event), "record an event");
}

CurrentContext::CurrentContext(CUcontext context) noexcept
    : is_pushed_(driver().push(context) == CUDA_SUCCESS) {
  if (is_pushed_) {
    cudaThreadExchangeStreamCaptureMode(&other_mode_);
  }
}

CurrentContext::~CurrentContext() {
  if (is_pushed_) {
    cudaThreadExchangeStreamCaptureMode(&other_mode_);
    CUcontext popped = nullptr;
    driver().pop(&popped);
  }
}

}  // namespace stoker::cuda
