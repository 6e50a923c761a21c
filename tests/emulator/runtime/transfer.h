#pragma once

#include "emulator/runtime/runtime.h"

namespace stoker::emulator {

struct Copy {
  void* destination;
  const void* source;
  size_t size;
  cudaMemcpyKind kind;
  cudaStream_t stream;
  /// Whether it is `cudaMemcpyAsync` rather than `cudaMemcpy`.
  bool is_async;
};

/// Queues a copy, and waits no more than CUDA promises to. So even `cudaMemcpy` returns before a
/// copy between devices, or an upload of pageable memory, has arrived.
void copy(Runtime& runtime, const Copy& request);

/// Queues a memset.
void fill(Runtime& runtime, void* destination, int value, size_t size, cudaStream_t stream);

}  // namespace stoker::emulator
