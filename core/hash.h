#pragma once

#include <cstdint>
#include <string_view>

// Keys for sample order and random numbers. Saved pipelines depend on these exact values.

namespace stoker {

/// A bijection in which every input bit affects every output bit (SplitMix64's output function).
constexpr uint64_t scramble(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
  return x ^ (x >> 31);
}

/// A new key from `key` and `value`. The order of the two matters.
constexpr uint64_t derive_key(uint64_t key, uint64_t value) {
  return scramble(scramble(key + 0x9e3779b97f4a7c15U) + value);
}

constexpr uint64_t derive_key(uint64_t key, std::string_view name) {
  for (const char letter : name) {
    key = derive_key(key, static_cast<unsigned char>(letter));
  }
  return key;
}

/// A hash of any number of bytes, several times faster than `derive_key`. It is not cryptographic.
constexpr uint64_t hash_bytes(std::string_view bytes) {
  uint64_t hash = bytes.size();
  for (size_t start = 0; start < bytes.size(); start += 8) {
    uint64_t word = 0;
    for (const char byte : bytes.substr(start, 8)) {
      word = word << 8 | static_cast<unsigned char>(byte);
    }
    hash = scramble(hash + 0x9e3779b97f4a7c15U + word);
  }
  return hash;
}

}  // namespace stoker
