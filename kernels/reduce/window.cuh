#pragma once

#include <stoker/kernels/gpu/elements.cuh>

namespace stoker::kernels {

/// The bytes of a tensor.
struct Bounds {
  const std::byte* begin;
  const std::byte* end;
};

/// `kCount` adjacent elements at any address, read as the one or two aligned packets that they lie
/// in. `Bits` is an unsigned integer of their size. Nothing waits for a load before `words`.
template <class Bits, int kCount>
class Window {
 public:
  static constexpr int kBytes = kCount * sizeof(Bits);
  static constexpr int kWords = kBytes / 4;
  using Words = Packet<uint32_t, kWords>;

  /// Whether `load` would stay within the tensor.
  __device__ static bool fits(const std::byte* address, const Bounds& tensor) {
    const std::byte* low = address - skew_of(address);
    return low >= tensor.begin && low + 2 * kBytes <= tensor.end;
  }

  __device__ void load(const std::byte* address) {
    skew_ = skew_of(address);
    read(address - skew_, words_);
    if (skew_ != 0) {
      read(address - skew_ + kBytes, words_ + kWords);
    }
  }

  /// For an address that is a multiple of `kBytes`.
  __device__ void load_aligned(const std::byte* address) { read(address, words_); }

  /// Reads at least the first `count` elements, even at the ends of the tensor.
  __device__ void load_first(int count, const std::byte* address, const Bounds& tensor) {
    if (fits(address, tensor)) {
      load(address);
      return;
    }
#pragma unroll 1
    for (int index = min(count, kCount) - 1; index >= 0; --index) {
      push_front(__ldg(reinterpret_cast<const Bits*>(address) + index));
    }
  }

  /// The elements' bytes. Call it once.
  __device__ Words words() {
    if (skew_ != 0) {
      skip_words<2>();
      skip_words<1>();
      if constexpr (sizeof(Bits) < 4) {
#pragma unroll
        for (int index = 0; index < kWords; ++index) {
          words_[index] = __funnelshift_r(words_[index], words_[index + 1], 8 * skew_);
        }
      }
    }
    Words result;
#pragma unroll
    for (int index = 0; index < kWords; ++index) {
      result.items[index] = words_[index];
    }
    return result;
  }

  __device__ static Bits element(const Words& words, int index) {
    if constexpr (sizeof(Bits) == 8) {
      return words.items[word_of(index)] | Bits{words.items[word_of(index) + 1]} << 32;
    } else {
      return static_cast<Bits>(words.items[word_of(index)] >> shift_of(index));
    }
  }

 private:
  static constexpr int word_of(int index) { return index * sizeof(Bits) / 4; }
  static constexpr int shift_of(int index) { return index * sizeof(Bits) % 4 * 8; }

  template <int kStep>
  __device__ void skip_words() {
    if constexpr (kStep < kWords && 4 * kStep >= sizeof(Bits)) {
#pragma unroll
      for (int index = 0; index < kWords + kStep; ++index) {
        const uint32_t here = words_[index];
        const uint32_t further = words_[index + kStep];
        words_[index] = (skew_ & 4 * kStep) != 0 ? further : here;
      }
    }
  }

  __device__ void push_front(Bits bits) {
    static_assert(kWords == 4);
    uint64_t low = words_[0] | uint64_t{words_[1]} << 32;
    uint64_t high = words_[2] | uint64_t{words_[3]} << 32;
    if constexpr (sizeof(Bits) == 8) {
      high = low;
      low = bits;
    } else {
      high = high << 8 * sizeof(Bits) | low >> (64 - 8 * sizeof(Bits));
      low = low << 8 * sizeof(Bits) | bits;
    }
    words_[0] = low;
    words_[1] = low >> 32;
    words_[2] = high;
    words_[3] = high >> 32;
  }

  __device__ static uint32_t skew_of(const std::byte* address) {
    return reinterpret_cast<uintptr_t>(address) % kBytes;
  }

  __device__ static void read(const std::byte* address, uint32_t* words) {
    using Vector =
        std::conditional_t<kWords == 4, uint4, std::conditional_t<kWords == 2, uint2, uint32_t>>;
    const Vector vector = __ldg(reinterpret_cast<const Vector*>(address));
    memcpy(words, &vector, kBytes);
  }

  uint32_t words_[2 * kWords] = {};
  uint32_t skew_ = 0;
};

/// The element that has these bits.
template <Element T, class Bits>
__device__ T from_bits(Bits bits) {
  static_assert(sizeof(T) == sizeof(Bits));
  if constexpr (HalfFloat<T>) {
    T value;
    value.bits = bits;
    return value;
  } else {
    T value;
    memcpy(&value, &bits, sizeof(T));
    return value;
  }
}

/// Makes each of four bools 0 or 1.
__device__ inline uint32_t clean_bools(uint32_t word) {
  constexpr uint32_t kLowBits = 0x7f7f7f7f;
  return ((((word & kLowBits) + kLowBits) | word) & ~kLowBits) >> 7;
}

}  // namespace stoker::kernels
