#pragma once

#include <stoker/scratchpad/buffer_pool.h>
#include <stoker/scratchpad/gpu/gpu_device.h>

// Pools for the work of one stream. A buffer that was published is lent again only after all that
// was queued on the device, on any stream, when its last owner let go.

namespace stoker {

enum class Pooling {
  Cached,
  /// Each buffer and scratchpad allocation is an allocation of CUDA's, of its exact size.
  PassThrough,
};

/// `PassThrough` if the environment has STOKER_GPU_PASS_THROUGH=1, which is for memory checkers.
Pooling default_gpu_pooling();

/// Device memory. A buffer may be used by what is queued on `stream` after it was acquired, and
/// be let go of as soon as that is queued.
BufferPool device_pool(GpuDevice& gpu, std::shared_ptr<const GpuStream> stream, Pooling pooling);

/// Pinned host memory. A buffer may be written at once, and be let go of as soon as the transfers
/// that use it are queued on `stream`.
BufferPool pinned_pool(GpuDevice& gpu, std::shared_ptr<const GpuStream> stream, Pooling pooling);

}  // namespace stoker
