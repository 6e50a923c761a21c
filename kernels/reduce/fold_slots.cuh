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

  /// Reads the first `count_of(i)` elements of each packet i. They are `stride` bytes apart, and
  /// no count is above the one before.
  template <class CountOf>
  __device__ PacketsInFlight(const Rule& rule, const std::byte* first, int64_t stride,
                             const Bounds& tensor, const CountOf& count_of) {
#pragma unroll
    for (int packet = 0; packet < kFoldPacketsInFlight; ++packet) {
      counts[packet] = count_of(packet);
    }
    const std::byte* last = first + (kFoldPacketsInFlight - 1) * stride;
    if (first < tensor.begin + kFoldPacketBytes || last + 2 * kFoldPacketBytes > tensor.end) {
      read(first, stride, [&](Source& window, const std::byte* address, int count) {
        window.load_first(count, address, tensor);
      });
    } else if (is_aligned(first, kFoldPacketBytes) && stride % kFoldPacketBytes == 0) {
      read(first, stride,
           [](Source& window, const std::byte* address, int) { window.load_aligned(address); });
    } else {
      read(first, stride,
           [](Source& window, const std::byte* address, int) { window.load(address); });
    }
    if constexpr (sizeof(Bits) == 1) {
      prepare_bytes(rule);
    }
  }

  /// Starts bringing in the packets that a later batch will read. Unlike a load, this holds no
  /// registers.
  template <class Exists>
  __device__ static void prefetch(const std::byte* first, int64_t stride, const Exists& exists) {
#pragma unroll
    for (int packet = 0; packet < kFoldPacketsInFlight; ++packet) {
      if (exists(packet)) {
        asm volatile("prefetch.global.L2 [%0];" : : "l"(first + packet * stride));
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
  template <class Load>
  __device__ void read(const std::byte* address, int64_t stride, const Load& load) {
    Source windows[kFoldPacketsInFlight];
#pragma unroll
    for (int packet = 0; packet < kFoldPacketsInFlight; ++packet, address += stride) {
      if (counts[packet] > 0) {
        load(windows[packet], address, counts[packet]);
      }
    }
#pragma unroll
    for (int packet = 0; packet < kFoldPacketsInFlight; ++packet) {
      words[packet] = windows[packet].words();
    }
  }

  template <class Change>
  __device__ void change_words(const Change& change) {
#pragma unroll
    for (int packet = 0; packet < kFoldPacketsInFlight; ++packet) {
#pragma unroll
      for (int index = 0; index < 4; ++index) {
        uint32_t& word = words[packet].items[index];
        word = change(word, counts[packet] - 4 * index);
      }
    }
  }

  __device__ void prepare_bytes(const Rule& rule) {
    if (rule.is_bool) {
      change_words([](uint32_t word, int) { return clean_bools(word); });
    }
    if (rule.byte_flip() != 0) {
      change_words([&](uint32_t word, int) { return word ^ rule.byte_flip() * 0x01010101U; });
    }
    if (counts[kFoldPacketsInFlight - 1] < kElements) {
      change_words([](uint32_t word, int count) {
        return word & __funnelshift_lc(UINT32_MAX, 0, 8 * max(count, 0));
      });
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
