#include <cuda_runtime_api.h>

#include "emulator/runtime/transfer.h"

using namespace stoker::emulator;

cudaError_t cudaMemcpy(void* destination, const void* source, size_t size, cudaMemcpyKind kind) {
  return call([&](Runtime& runtime) {
    copy(runtime, {destination, source, size, kind, cudaStreamLegacy, /*is_async=*/false});
  });
}

cudaError_t cudaMemcpyAsync(void* destination, const void* source, size_t size, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return call([&](Runtime& runtime) {
    copy(runtime, {destination, source, size, kind, stream, /*is_async=*/true});
  });
}

cudaError_t cudaMemset(void* destination, int value, size_t size) {
  return call([&](Runtime& runtime) {
    fill(runtime, destination, value, size, cudaStreamLegacy);
    const Allocation* allocation = runtime.memory.find(address_of(destination));
    if (allocation && allocation->kind == MemoryKind::Pinned) {
      runtime.scheduler.wait(runtime.streams.stream(cudaStreamLegacy).clock);
    }
  });
}

cudaError_t cudaMemsetAsync(void* destination, int value, size_t size, cudaStream_t stream) {
  return call([&](Runtime& runtime) { fill(runtime, destination, value, size, stream); });
}
