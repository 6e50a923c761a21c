#include <cuda_runtime_api.h>

#include "emulator/runtime/host_trap.h"
#include "emulator/runtime/runtime.h"

using namespace stoker::emulator;

namespace {

cudaError_t allocate(MemoryKind kind, void** pointer, size_t size) {
  return call([&](Runtime& runtime) {
    give(pointer, nullptr);
    if (size == 0) {
      return;
    }
    explain_host_faults();
    *pointer = to_pointer(runtime.memory.allocate(kind, current_device(), size).range.begin);
    ++runtime.counts.allocations;
  });
}

cudaError_t release(MemoryKind kind, void* pointer) {
  return call([&](Runtime& runtime) {
    if (!pointer) {
      return;
    }
    const uint64_t address = address_of(pointer);
    require(runtime.memory.owns(address));
    const Allocation* allocation = runtime.memory.find(address);
    if (!allocation || allocation->range.begin != address || allocation->kind != kind) {
      throw Fault("Invalid free of " + runtime.memory.describe(address));
    }
    if (kind == MemoryKind::Pinned) {
      runtime.scheduler.wait_for_all();
    } else {
      runtime.scheduler.wait(runtime.streams.device_clock(allocation->device));
    }
    runtime.memory.free(address);
    ++runtime.counts.frees;
  });
}

cudaPointerAttributes attributes_of(const Memory& memory, const void* pointer) {
  const Allocation* allocation = memory.find(address_of(pointer));
  void* same = const_cast<void*>(pointer);
  if (!allocation) {
    return {cudaMemoryTypeUnregistered, cudaInvalidDeviceId, nullptr, same};
  }
  if (allocation->kind == MemoryKind::Pinned) {
    return {cudaMemoryTypeHost, allocation->device, same, same};
  }
  return {cudaMemoryTypeDevice, allocation->device, same, nullptr};
}

}  // namespace

cudaError_t cudaMalloc(void** pointer, size_t size) {
  return allocate(MemoryKind::Device, pointer, size);
}

cudaError_t cudaMallocHost(void** pointer, size_t size) {
  return allocate(MemoryKind::Pinned, pointer, size);
}

cudaError_t cudaHostAlloc(void** pointer, size_t size, unsigned /*flags*/) {
  return allocate(MemoryKind::Pinned, pointer, size);
}

cudaError_t cudaFree(void* pointer) { return release(MemoryKind::Device, pointer); }

cudaError_t cudaFreeHost(void* pointer) { return release(MemoryKind::Pinned, pointer); }

cudaError_t cudaMemGetInfo(size_t* available, size_t* total) {
  return call([&](Runtime& runtime) {
    if (available) {
      *available = runtime.memory.available(current_device());
    }
    if (total) {
      *total = runtime.memory.limit();
    }
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return call([&](Runtime& runtime) { give(attributes, attributes_of(runtime.memory, pointer)); });
}
