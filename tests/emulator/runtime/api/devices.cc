#include <cuda_runtime_api.h>

#include "emulator/runtime/runtime.h"
#include "emulator/runtime/symbols.h"

using namespace stoker::emulator;

namespace {

cudaDeviceProp properties() {
  cudaDeviceProp result{.name = "Stoker GPU emulator"};
  result.totalGlobalMem = kMemoryBytes;
  result.major = kComputeMajor;
  result.multiProcessorCount = kMultiprocessors;
  result.warpSize = 32;
  result.maxThreadsPerBlock = kMaxBlockThreads;
  result.maxThreadsPerMultiProcessor = 2048;
  result.maxBlocksPerMultiProcessor = 32;
  std::ranges::copy(kMaxBlock, result.maxThreadsDim);
  std::ranges::copy(kMaxGrid, result.maxGridSize);
  result.sharedMemPerBlock = kDefaultSharedBytes;
  result.sharedMemPerBlockOptin = kMaxSharedBytes;
  result.sharedMemPerMultiprocessor = kMaxSharedBytes + 1024;
  result.l2CacheSize = 1 << 20;
  result.unifiedAddressing = 1;
  return result;
}

int attribute_value(cudaDeviceAttr attribute) {
  const cudaDeviceProp device = properties();
  const std::map<cudaDeviceAttr, size_t> values{
      {cudaDevAttrComputeCapabilityMajor, device.major},
      {cudaDevAttrComputeCapabilityMinor, device.minor},
      {cudaDevAttrMultiProcessorCount, device.multiProcessorCount},
      {cudaDevAttrWarpSize, device.warpSize},
      {cudaDevAttrMaxThreadsPerBlock, device.maxThreadsPerBlock},
      {cudaDevAttrMaxThreadsPerMultiProcessor, device.maxThreadsPerMultiProcessor},
      {cudaDevAttrMaxBlocksPerMultiprocessor, device.maxBlocksPerMultiProcessor},
      {cudaDevAttrMaxBlockDimX, device.maxThreadsDim[0]},
      {cudaDevAttrMaxBlockDimY, device.maxThreadsDim[1]},
      {cudaDevAttrMaxBlockDimZ, device.maxThreadsDim[2]},
      {cudaDevAttrMaxGridDimX, device.maxGridSize[0]},
      {cudaDevAttrMaxGridDimY, device.maxGridSize[1]},
      {cudaDevAttrMaxGridDimZ, device.maxGridSize[2]},
      {cudaDevAttrMaxSharedMemoryPerBlock, device.sharedMemPerBlock},
      {cudaDevAttrMaxSharedMemoryPerBlockOptin, device.sharedMemPerBlockOptin},
      {cudaDevAttrMaxSharedMemoryPerMultiprocessor, device.sharedMemPerMultiprocessor},
      {cudaDevAttrL2CacheSize, device.l2CacheSize},
      {cudaDevAttrUnifiedAddressing, device.unifiedAddressing}};
  if (!values.contains(attribute)) {
    throw Fault("Device attribute " + std::to_string(attribute) + " is not implemented.");
  }
  return static_cast<int>(values.at(attribute));
}

}  // namespace

cudaError_t cudaGetDeviceCount(int* count) {
  if (is_pytorch(file_at(__builtin_return_address(0)))) {
    *count = 0;
    return cudaErrorNoDevice;
  }
  return call([&](Runtime&) { give(count, kDeviceCount); });
}

cudaError_t cudaGetDevice(int* device) {
  return call([&](Runtime&) { give(device, std::max(ContextStack::of_this_thread().top(), 0)); });
}

cudaError_t cudaSetDevice(int device) {
  return call([&](Runtime&) {
    require_device(device);
    ContextStack::of_this_thread().replace_top(device);
  });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* result, int device) {
  return call([&](Runtime&) {
    require_device(device);
    give(result, properties());
  });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return call([&](Runtime&) {
    require_device(device);
    give(value, attribute_value(attribute));
  });
}

cudaError_t cudaDeviceSynchronize() {
  return call([](Runtime& runtime) {
    ++runtime.counts.device_synchronizations;
    runtime.scheduler.wait(runtime.streams.device_clock(current_device()));
  });
}

cudaError_t cudaDriverGetVersion(int* version) {
  if (!version) {
    return cudaErrorInvalidValue;
  }
  *version = has_driver() ? CUDART_VERSION : 0;
  return cudaSuccess;
}

cudaError_t cudaRuntimeGetVersion(int* version) {
  if (!version) {
    return cudaErrorInvalidValue;
  }
  *version = CUDART_VERSION;
  return cudaSuccess;
}
