#pragma once

#include <stoker/kernels/gpu/launch.cuh>

// Moving 16 bytes at a time between addresses that are not aligned alike.

namespace stoker::kernels {

inline constexpr int kVectorBytes = sizeof(uint4);

/// How far `address` is past a multiple of 16.
__host__ __device__ inline uint32_t skew_of(const void* address) {
  return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(address)) % kVectorBytes;
}

/// Reads input, which no kernel writes while it runs. Pointers that come from a descriptor would
/// otherwise be loaded through generic addresses, and in order with the stores.
template <class T>
__device__ __forceinline__ T read(const std::byte* address) {
  return __ldg(reinterpret_cast<const T*>(address));
}

/// 16 bytes from any address. Nothing waits for the loads until `get`.
class SkewedVector {
 public:
  /// How many bytes from an address on `load` touches. It also touches `skew` bytes before it.
  __device__ static uint32_t reach(uint32_t skew) {
    return skew == 0 ? kVectorBytes : 2 * kVectorBytes - skew;
  }

  __device__ __forceinline__ void load(const std::byte* address) {
    skew_ = skew_of(address);
    low_ = read<uint4>(address - skew_);
    if (skew_ != 0) {
      high_ = read<uint4>(address - skew_ + kVectorBytes);
    }
  }

  __device__ __forceinline__ uint4 get() const {
    // Registers cannot be indexed, so whole words shift in two steps of selection.
    uint32_t words[] = {low_.x, low_.y, low_.z, low_.w, high_.x, high_.y, high_.z, high_.w};
#pragma unroll
    for (int index = 0; index < 6; ++index) {
      words[index] = (skew_ & 8) != 0 ? words[index + 2] : words[index];
    }
#pragma unroll
    for (int index = 0; index < 5; ++index) {
      words[index] = (skew_ & 4) != 0 ? words[index + 1] : words[index];
    }
    const auto word = [&](int index) {
      return __funnelshift_r(words[index], words[index + 1], 8 * skew_);
    };
    return {word(0), word(1), word(2), word(3)};
  }

 private:
  uint4 low_{};
  uint4 high_{};
  uint32_t skew_ = 0;
};

/// A vector full of an unsigned integer.
template <class T>
__device__ __forceinline__ uint4 repeated(T value) {
  const uint64_t both = value * (UINT64_MAX / static_cast<T>(UINT64_MAX));
  const auto low = static_cast<uint32_t>(both);
  const auto high = static_cast<uint32_t>(both >> 32);
  return {low, high, low, high};
}

/// A stretch of output that is put together in shared memory. It has the same skew there, so that
/// all but its ends can leave in whole vectors.
class SharedRow {
 public:
  /// The vectors of shared memory that a row of `bytes` needs.
  static constexpr int64_t vectors_for(int64_t bytes) { return (bytes + 30) / kVectorBytes; }

  __device__ SharedRow(uint4* shared, std::byte* out, uint32_t bytes)
      : start_(reinterpret_cast<std::byte*>(shared) + skew_of(out)),
        out_(out),
        bytes_(bytes),
        head_(min((kVectorBytes - skew_of(out)) % kVectorBytes, bytes)),
        vectors_((bytes - head_) / kVectorBytes) {}

  template <class T>
  __device__ T* elements() const {
    return reinterpret_cast<T*>(start_);
  }

  /// Does nothing if there is no such vector.
  __device__ void write_vector(uint32_t index) const {
    if (index < vectors_) {
      write<uint4>(head_ + index * kVectorBytes);
    }
  }

  /// A warp writes the bytes before and after the vectors.
  __device__ void write_ends(uint32_t lane) const {
    const bool is_head = lane < kVectorBytes;
    const uint32_t offset = is_head ? lane : head_ + (vectors_ - 1) * kVectorBytes + lane;
    if (offset < (is_head ? head_ : bytes_)) {
      write<std::byte>(offset);
    }
  }

  /// The whole block writes the row, once it has passed a barrier.
  __device__ void write_all() const {
    for (uint32_t index = threadIdx.x; index < vectors_; index += blockDim.x) {
      write_vector(index);
    }
    if (threadIdx.x < kWarpSize) {
      write_ends(threadIdx.x);
    }
  }

 private:
  template <class T>
  __device__ void write(uint32_t offset) const {
    *reinterpret_cast<T*>(out_ + offset) = *reinterpret_cast<const T*>(start_ + offset);
  }

  std::byte* start_;
  std::byte* out_;
  uint32_t bytes_;
  uint32_t head_;
  uint32_t vectors_;
};

}  // namespace stoker::kernels
