#pragma once

#include <stoker/core/rounding.h>
#include <stoker/core/tensor_view.h>

#include <stoker/kernels/gpu/elements.cuh>
#include <stoker/kernels/gpu/launch.cuh>

// How an elementwise kernel walks its output. A warp takes one chunk of adjacent elements at a
// time, and holds each in a register whatever its size in memory. Chunks are counted from an
// aligned address before the output, so a misaligned sample is slower only in its first and last.

namespace stoker::kernels {

/// One thread's elements of a chunk, in groups that are adjacent in memory.
template <class WordType, int kElements>
struct Values {
  using Word = WordType;
  static constexpr int kCount = kElements;
  static constexpr int kGroup = 16 / sizeof(Word);
  static constexpr int kChunkSize = kWarpSize * kCount;

  /// How far element `k` is from the thread's first.
  static constexpr uint32_t offset(int k) { return k / kGroup * kWarpSize * kGroup + k % kGroup; }

  __device__ Word& operator[](int k) { return words[k]; }
  __device__ Word operator[](int k) const { return words[k]; }

  /// Sets each element `k` to `compute(k)`.
  template <class Compute>
  __device__ __forceinline__ void assign(const Compute& compute) {
#pragma unroll
    for (int k = 0; k < kCount; ++k) {
      words[k] = compute(k);
    }
  }

  Word words[kCount];
};

/// For elements of up to four bytes, and for any.
using NarrowValues = Values<uint32_t, 16>;
using WideValues = Values<uint64_t, 4>;

/// An output, as its kernel sees it.
struct alignas(16) ChunkedOutput {
  ChunkedOutput() = default;

  explicit ChunkedOutput(const TensorView& out) : data(out.data) {
    check_gpu_sample_size(out.shape);
    size = static_cast<uint32_t>(out.size());
    const int element_shift = std::countr_zero(static_cast<uint64_t>(size_of(out.dtype)));
    lead = (reinterpret_cast<uintptr_t>(data) >> element_shift) % kWarpSize;
  }

  int64_t tiles(int64_t tile_size) const {
    return size == 0 ? 0 : divide_up(int64_t{lead} + size, tile_size);
  }

  std::byte* data;
  uint32_t size;
  /// How many elements before `data` the first chunk starts.
  uint32_t lead;
};

/// One thread's place in a chunk. Indices before the tensor wrap around, to beyond its size.
struct Chunk {
  uint32_t first;
  uint32_t size;
  /// Whether all of the warp's elements are in the tensor.
  bool is_whole;

  __device__ bool has(uint32_t offset) const { return first + offset < size; }
  /// An index in the tensor, which is the element's own if it has one.
  __device__ uint32_t clamped(uint32_t offset) const { return min(first + offset, size - 1); }

  /// For a rare path. The compiler would otherwise compute its indices ahead, and keep registers.
  __device__ Chunk opaque() const {
    Chunk copy = *this;
    asm volatile("" : "+r"(copy.first));
    return copy;
  }
};

/// Calls `visit(Chunk)` with this warp's chunks of a tile, which has `rounds` for each warp.
template <class V, class Visit>
__device__ __forceinline__ void for_each_chunk(const ChunkedOutput& out, uint32_t tile,
                                               uint32_t rounds, const Visit& visit) {
  const uint32_t stride = blockDim.x * V::kCount;
  const uint32_t end = min((tile + 1) * rounds * stride, out.lead + out.size);
  const uint32_t lane_offset = threadIdx.x % kWarpSize * V::kGroup - out.lead;
#pragma unroll 1
  for (uint32_t start = tile * rounds * stride + threadIdx.x / kWarpSize * V::kChunkSize;
       start < end; start += stride) {
    visit(Chunk{start + lane_offset, out.size, start >= out.lead && start + V::kChunkSize <= end});
  }
}

/// Calls `visitor.operator()<T>()` with the unsigned type of so many bytes, which fit in `Word`.
template <class Word, class Visitor>
__device__ __forceinline__ void switch_size(int bytes, const Visitor& visitor) {
  if (bytes == sizeof(Word)) {
    visitor.template operator()<Word>();
  } else if (bytes == 1) {
    visitor.template operator()<uint8_t>();
  } else if (bytes == 2 || sizeof(Word) == 4) {
    visitor.template operator()<uint16_t>();
  } else {
    visitor.template operator()<uint32_t>();
  }
}

/// A pointer that was read from memory would otherwise be accessed as one of any address space.
template <class T, class Byte>
__device__ __forceinline__ T* as_global(Byte* data) {
  __builtin_assume(__isGlobal(data));
  return reinterpret_cast<T*>(data);
}

/// Replaces each value, an index, by that element of `data`, extended with zeros.
template <class V>
__device__ __forceinline__ void gather(V& values, const std::byte* data, int element_bytes) {
  switch_size<typename V::Word>(element_bytes, [&]<class T>() {
    const T* elements = as_global<const T>(data);
    values.assign([&](int k) { return elements[static_cast<uint32_t>(values[k])]; });
  });
}

/// Reads the chunk from a tensor of the output's shape, extending its elements with zeros.
template <class V>
__device__ __forceinline__ void load_chunk(V& values, const std::byte* data, int element_bytes,
                                           const Chunk& chunk) {
  const std::byte* first = data + uint64_t{chunk.first} * static_cast<uint32_t>(element_bytes);
  if (!chunk.is_whole || !is_aligned(first, V::kGroup * element_bytes)) {
    const Chunk edge = chunk.opaque();
    values.assign([&](int k) { return edge.clamped(V::offset(k)); });
    gather(values, data, element_bytes);
    return;
  }
  switch_size<typename V::Word>(element_bytes, [&]<class T>() {
    using Group = Packet<T, V::kGroup>;
    Group groups[V::kCount / V::kGroup];
#pragma unroll
    for (int group = 0; group < V::kCount / V::kGroup; ++group) {
      groups[group] = as_global<const Group>(first)[group * kWarpSize];
    }
    values.assign([&](int k) { return groups[k / V::kGroup].items[k % V::kGroup]; });
  });
}

/// Writes the low bytes of the values that are in the output.
template <class V>
__device__ __forceinline__ void store_chunk(const V& values, std::byte* data, int element_bytes,
                                            const Chunk& chunk) {
  switch_size<typename V::Word>(element_bytes, [&]<class T>() {
    T* elements = as_global<T>(data);
    if (chunk.is_whole) {
      using Group = Packet<T, V::kGroup>;
#pragma unroll
      for (int group = 0; group < V::kCount / V::kGroup; ++group) {
        Group packed;
#pragma unroll
        for (int item = 0; item < V::kGroup; ++item) {
          packed.items[item] = static_cast<T>(values[group * V::kGroup + item]);
        }
        reinterpret_cast<Group*>(elements + chunk.first)[group * kWarpSize] = packed;
      }
      return;
    }
#pragma unroll
    for (int k = 0; k < V::kCount; ++k) {
      if (chunk.has(V::offset(k))) {
        elements[chunk.first + V::offset(k)] = static_cast<T>(values[k]);
      }
    }
  });
}

}  // namespace stoker::kernels
