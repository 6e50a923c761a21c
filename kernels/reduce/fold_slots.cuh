#pragma once

#include <stoker/kernels/reduce/fold_rules.cuh>

namespace stoker::kernels {

/// The packets that a thread has in flight.
template <class Rule>
class PacketsInFlight {
 public:
  using Bits = typename Rule::Bits;
  static constexpr int kElements = kFoldPacketBytes / sizeof(Bits);
  using Source = Window<Bits, kElements>;

  /// Reads the first `count_of(i)` elements of each packet i. They are `stride` bytes apart.
  template <class CountOf>
  __device__ PacketsInFlight(const Rule& rule, const std::byte* first, int64_t stride,
                             const Bounds& tensor, const CountOf& count_of) {
    Source windows[kFoldPacketsInFlight];
#pragma unroll
    for (int packet = 0; packet < kFoldPacketsInFlight; ++packet) {
      counts[packet] = count_of(packet);
      windows[packet].load_first(counts[packet], first + packet * stride, tensor);
    }
#pragma unroll
    for (int packet = 0; packet < kFoldPacketsInFlight; ++packet) {
      words[packet] = windows[packet].words();
      if constexpr (sizeof(Bits) == 1) {
        prepare_bytes(rule, words[packet].items, counts[packet]);
      }
    }
  }

  __device__ Bits element(int packet, int index) const {
    return Source::element(words[packet], index);
  }

  /// Whether an element may be folded. Bytes that must not count are zeros, which do no harm.
  __device__ bool has(int packet, int index) const {
    return sizeof(Bits) == 1 || index < counts[packet];
  }

  typename Source::Words words[kFoldPacketsInFlight];
  int counts[kFoldPacketsInFlight];

 private:
  __device__ static void prepare_bytes(const Rule& rule, uint32_t (&words)[4], int count) {
#pragma unroll
    for (uint32_t& word : words) {
      word = rule.prepare(word);
    }
    if (count < kElements) {
#pragma unroll
      for (int index = 0; index < 4; ++index) {
        words[index] &= __funnelshift_lc(UINT32_MAX, 0, 8 * max(count - 4 * index, 0));
      }
    }
  }
};

/// A thread's totals: one for each place in its packets.
template <class Rule>
class Slots {
 public:
  static constexpr int kCount = PacketsInFlight<Rule>::kElements;

  __device__ void add(const Rule& rule, const PacketsInFlight<Rule>& packets,
                      const double (&centers)[kCount]) {
    rule.with_step([&](const auto& step) {
#pragma unroll
      for (int packet = 0; packet < kFoldPacketsInFlight; ++packet) {
#pragma unroll
        for (int slot = 0; slot < kCount; ++slot) {
          const auto next = step(totals_[slot], packets.element(packet, slot), centers[slot]);
          totals_[slot] = packets.has(packet, slot) ? next : totals_[slot];
        }
      }
    });
  }

  __device__ typename Rule::Total operator[](int slot) const { return totals_[slot]; }

 private:
  typename Rule::Total totals_[kCount] = {};
};

/// Gathers a slot's bytes from four packets into one word, which one instruction can add up.
template <>
class Slots<ByteSums> {
 public:
  static constexpr int kCount = kFoldPacketBytes;

  __device__ void add(const ByteSums& /*rule*/, const PacketsInFlight<ByteSums>& packets,
                      const double (& /*centers*/)[kCount]) {
    static_assert(kFoldPacketsInFlight == 4);
#pragma unroll
    for (int word = 0; word < 4; ++word) {
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        const auto interleave = [&](int packet) {
          return __byte_perm(packets.words[packet].items[word],
                             packets.words[packet + 1].items[word], half == 0 ? 0x5140 : 0x7362);
        };
        add_bytes(4 * word + 2 * half, __byte_perm(interleave(0), interleave(2), 0x5410));
        add_bytes(4 * word + 2 * half + 1, __byte_perm(interleave(0), interleave(2), 0x7632));
      }
    }
  }

  __device__ uint64_t operator[](int slot) const {
    return ByteSums::join(sums_[slot], squares_[slot]);
  }

 private:
  __device__ void add_bytes(int slot, uint32_t bytes) {
    sums_[slot] = __dp4a(bytes, 0x01010101U, sums_[slot]);
    squares_[slot] = __dp4a(bytes, bytes, squares_[slot]);
  }

  uint32_t sums_[kCount] = {};
  uint32_t squares_[kCount] = {};
};

}  // namespace stoker::kernels
