#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

namespace stoker::kernels {

/// The contents of an encoded file, or a part of them.
using Bytes = std::span<const uint8_t>;

/// Whether `text` stands at `offset`. False if `bytes` ends too soon.
inline bool matches(Bytes bytes, std::string_view text, size_t offset = 0) {
  return bytes.size() >= offset + text.size() &&
         std::memcmp(bytes.data() + offset, text.data(), text.size()) == 0;
}

/// The unsigned integer held by `field`, which has at most four bytes.
inline uint32_t read_unsigned(Bytes field, bool big_endian = true) {
  uint32_t value = 0;
  for (size_t i = 0; i < field.size(); ++i) {
    value = (value << 8) | field[big_endian ? i : field.size() - 1 - i];
  }
  return value;
}

}  // namespace stoker::kernels
