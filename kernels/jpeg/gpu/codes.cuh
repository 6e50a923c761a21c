#pragma once

#include <stoker/kernels/jpeg/gpu/packet.h>

namespace stoker::kernels::jpeg {

/// A Huffman code's length times 256, plus its byte in the table.
struct DeviceSymbol {
  uint32_t packed;

  __device__ uint32_t code_bits() const { return packed >> 8; }
  __device__ uint32_t zeros() const { return packed >> 4 & 15; }
  __device__ uint32_t value_bits() const { return packed & 15; }
  __device__ uint32_t bits() const { return code_bits() + value_bits(); }

  /// As `Symbol::value`.
  __device__ int32_t value(uint32_t stream) const {
    const auto raw = static_cast<int32_t>(stream << code_bits() >> 1 >> (31 - value_bits()));
    const int32_t range = 1 << value_bits();
    return 2 * raw < range ? raw - range + 1 : raw;
  }
};

/// A packet's tables in shared memory. The block expands them itself, which spares the CPU and the
/// upload. Whatever they hold, a symbol takes from 1 to 31 bits.
class SharedTables {
 public:
  /// The whole block calls it.
  __device__ void load(const uint8_t* packet, int components) {
    for (uint32_t i = threadIdx.x; i < sizeof(PacketTables) / sizeof(uint4); i += blockDim.x) {
      reinterpret_cast<uint4*>(&tables_)[i] = __ldg(reinterpret_cast<const uint4*>(packet) + i);
    }
    __syncthreads();
    if (threadIdx.x < tables_.codes.size()) {
      measure(threadIdx.x);
    }
    __syncthreads();
    for (int c = 0; c < components; ++c) {
      for (uint32_t head = threadIdx.x; head < 1 << kLookupBits; head += blockDim.x) {
        lookups_[c][head] = search<0, kLookupBits>(2 * c + 1, head << (32 - kLookupBits), 0);
      }
    }
    __syncthreads();
  }

  __device__ uint32_t quantizer(int component, uint32_t k) const {
    return tables_.quantizers[component][k];
  }

  /// There is one for each block, and all lanes read theirs together, so it needs no lookup.
  __device__ DeviceSymbol dc_symbol(int component, uint32_t stream) const {
    return {search<0, 16>(2 * component, stream, kUnassigned)};
  }

  __device__ DeviceSymbol ac_symbol(int component, uint32_t stream) const {
    const uint32_t found = lookups_[component][stream >> (32 - kLookupBits)];
    return {found != 0 ? found : search<kLookupBits, 16>(2 * component + 1, stream, kUnassigned)};
  }

 private:
  static constexpr int kLookupBits = 10;
  // It ends the block. Only a wrong index leads to one.
  static constexpr uint32_t kUnassigned = 16 << 8;

  __device__ void measure(uint32_t table) {
    uint32_t code = 0;
    uint32_t number = 0;
    for (int i = 0; i < 16; ++i, code *= 2) {
      offsets_[table][i] = number - code;
      code += tables_.codes[table].counts[i];
      number += tables_.codes[table].counts[i];
      ends_[table][i] = code << (15 - i);
    }
  }

  // The symbol of a code that is known to be longer than `kAbove` bits, if it has at most `kMost`.
  template <int kAbove, int kMost>
  __device__ uint32_t search(int table, uint32_t stream, uint32_t otherwise) const {
    const uint32_t head = stream >> 16;
    uint32_t shorter = kAbove;
#pragma unroll
    for (int i = kAbove; i < kMost; ++i) {
      shorter += head >= ends_[table][i] ? 1 : 0;
    }
    if (shorter == kMost) {
      return otherwise;
    }
    const uint32_t number = (head >> (15 - shorter)) + offsets_[table][shorter];
    return (shorter + 1) << 8 | tables_.codes[table].symbols[number % 256];
  }

  PacketTables tables_;
  // As in `HuffmanCode`.
  std::array<std::array<uint32_t, 16>, 6> ends_;
  std::array<std::array<uint32_t, 16>, 6> offsets_;
  // For each component, the AC symbols of short codes, and zero for the others.
  std::array<std::array<uint16_t, 1 << kLookupBits>, 3> lookups_;
};

}  // namespace stoker::kernels::jpeg
