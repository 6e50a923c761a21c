#pragma once

#include <stoker/kernels/codecs/bytes.h>

#include <array>

namespace stoker::kernels::jpeg {

/// The most bits that one coefficient takes: a code, and the value after it.
inline constexpr int kMaxSymbolBits = 16 + 11;

/// What one Huffman code says.
struct Symbol {
  uint8_t code_bits = 0;   ///< Zero if the code is not assigned, or means nothing in 8-bit JPEG.
  uint8_t value_bits = 0;  ///< These follow the code.
  uint8_t advance = 0;     ///< From the coefficient before to this one. Zero ends the block.

  int bits() const { return code_bits + value_bits; }

  /// The coefficient, or for DC its difference, from a stream that is at the symbol's code.
  int value(uint64_t stream) const {
    const auto raw = static_cast<int>(stream << code_bits >> 1 >> (63 - value_bits));
    return raw < (1 << value_bits) / 2 ? raw - (1 << value_bits) + 1 : raw;
  }
};

/// A table as a file defines it: the number of codes of each length from 1 to 16, then the symbols.
struct HuffmanSpec {
  Bytes bytes;
  bool is_dc = false;

  bool operator==(const HuffmanSpec& other) const { return bytes.data() == other.bytes.data(); }

  /// Whether the codes fit in their lengths with the all-ones code to spare, as libjpeg demands.
  bool is_valid() const;

  /// The meaning of the symbol at `number`, given the length of its code.
  Symbol symbol(int number, int code_bits) const;

  /// Calls `visit(code, symbol)` for each code of at most `longest` bits, in increasing order.
  template <class Visit>
  void for_each_code(int longest, Visit visit) const {
    int code = 0;
    int number = 0;
    for (int length = 1; length <= longest; ++length, code *= 2) {
      for (int i = 0; i < bytes[length - 1]; ++i, ++code, ++number) {
        if (const Symbol meaning = symbol(number, length); meaning.code_bits != 0) {
          visit(code, meaning);
        }
      }
    }
  }
};

inline Symbol HuffmanSpec::symbol(int number, int code_bits) const {
  const uint8_t byte = bytes[16 + number];
  const auto length = static_cast<uint8_t>(code_bits);
  if (is_dc) {
    return byte <= 11 ? Symbol{length, byte, 1} : Symbol{};
  }
  if (byte == 0) {
    return {length, 0, 0};
  }
  const auto size = static_cast<uint8_t>(byte & 15);
  const bool has_meaning = size == 0 ? byte == 0xF0 : size <= 10;
  return has_meaning ? Symbol{length, size, static_cast<uint8_t>((byte >> 4) + 1)} : Symbol{};
}

/// Decodes any code of a table. It is quick to make, and backs the lookup tables for short codes.
class HuffmanCode {
 public:
  HuffmanCode() = default;
  explicit HuffmanCode(const HuffmanSpec& spec);

  /// The symbol whose code is in the highest bits of `stream`.
  Symbol decode(uint64_t stream) const {
    const auto head = static_cast<uint16_t>(stream >> 48);
    uint16_t shorter = 0;
    for (const uint16_t end : ends_) {
      shorter += head >= end ? 1 : 0;
    }
    return shorter == 16 ? Symbol{}
                         : spec_.symbol((head >> (15 - shorter)) + offsets_[shorter], shorter + 1);
  }

 private:
  HuffmanSpec spec_;
  // For each length: the first code that is longer, padded to 16 bits, and what turns a code into
  // its symbol's number.
  std::array<uint16_t, 16> ends_{};
  std::array<int32_t, 16> offsets_{};
};

/// Eight bytes of a stream, the first in the highest bits.
inline uint64_t load_stream(const uint8_t* bytes) {
  uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof(word));
  return __builtin_bswap64(word);
}

}  // namespace stoker::kernels::jpeg
