#pragma once

#include <stoker/kernels/elementwise/chunk.cuh>

namespace stoker::kernels {

/// Up to `kCapacity` bytes of a tensor, in shared memory. They lie as far from a 16-byte boundary
/// as in the tensor, so a block moves them in whole vectors however the tensor is aligned.
template <uint32_t kCapacity>
class StagedBytes {
 public:
  /// Where the bytes that start at `global` are held.
  __device__ std::byte* place_of(const void* global) { return bytes_ + skew(global); }

  /// Every thread of the block must call it. It ends with a barrier.
  __device__ void load(const void* global, uint32_t size) {
    const uint32_t begin = skew(global);
    copy(as_global<const std::byte>(global) - begin, bytes_, begin, begin + size);
    __syncthreads();
  }

  /// Every thread of the block must call it. It starts with a barrier.
  __device__ void store(void* global, uint32_t size) const {
    __syncthreads();
    const uint32_t begin = skew(global);
    copy(bytes_, as_global<std::byte>(global) - begin, begin, begin + size);
  }

 private:
  static constexpr uint32_t kVector = sizeof(uint4);

  __device__ static uint32_t skew(const void* global) {
    return reinterpret_cast<uintptr_t>(global) % kVector;
  }

  __device__ static void copy(const std::byte* from, std::byte* to, uint32_t begin, uint32_t end) {
    const uint32_t head_end = min(round_up(begin, kVector), end);
    const uint32_t tail = max(end / kVector * kVector, head_end);
    for (uint32_t at = head_end + threadIdx.x * kVector; at < tail; at += blockDim.x * kVector) {
      *reinterpret_cast<uint4*>(to + at) = *reinterpret_cast<const uint4*>(from + at);
    }
    if (const uint32_t at = begin + threadIdx.x; at < head_end) {
      to[at] = from[at];
    }
    if (const uint32_t at = tail + threadIdx.x; at < end) {
      to[at] = from[at];
    }
  }

  alignas(kVector) std::byte bytes_[kCapacity + kVector];
};

}  // namespace stoker::kernels
