#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace stoker::kernels {

/// Copies an item of `kChunk` bytes, or if not `kIsExact`, of up to twice that as two chunks that
/// overlap. A `kChunk` of zero means any size.
template <int kChunk, bool kIsExact>
struct ItemMover {
  int64_t bytes;

  void operator()(std::byte* to, const std::byte* from) const {
    std::memcpy(to, from, kChunk > 0 ? kChunk : static_cast<size_t>(bytes));
    if constexpr (!kIsExact) {
      std::memcpy(to + (bytes - kChunk), from + (bytes - kChunk), kChunk);
    }
  }
};

/// Calls `loop(mover)` with the mover for items of `bytes`, since for a small item a call of
/// `memcpy` costs several times the copy.
template <class Loop>
void with_item_mover(int64_t bytes, const Loop& loop) {
  if (bytes == 1) {
    loop(ItemMover<1, true>{bytes});
  } else if (bytes == 2) {
    loop(ItemMover<2, true>{bytes});
  } else if (bytes == 3) {
    loop(ItemMover<3, true>{bytes});
  } else if (bytes == 4) {
    loop(ItemMover<4, true>{bytes});
  } else if (bytes < 8) {
    loop(ItemMover<4, false>{bytes});
  } else if (bytes == 8) {
    loop(ItemMover<8, true>{bytes});
  } else if (bytes <= 16) {
    loop(ItemMover<8, false>{bytes});
  } else if (bytes <= 32) {
    loop(ItemMover<16, false>{bytes});
  } else if (bytes <= 64) {
    loop(ItemMover<32, false>{bytes});
  } else {
    loop(ItemMover<0, true>{bytes});
  }
}

}  // namespace stoker::kernels
