#include <stoker/kernels/copy/swap_bytes.h>

#include <cstring>

namespace stoker::kernels {
namespace {

template <class Word, class Swap>
void swap_words(std::span<std::byte> bytes, Swap swap) {
  for (size_t at = 0; at < bytes.size(); at += sizeof(Word)) {
    Word word;
    std::memcpy(&word, &bytes[at], sizeof(word));
    word = swap(word);
    std::memcpy(&bytes[at], &word, sizeof(word));
  }
}

}  // namespace

void swap_bytes(const TensorView& tensor) {
  const int64_t size = size_of(tensor.dtype);
  if (size == 2) {
    swap_words<uint16_t>(tensor.bytes(), [](uint16_t word) { return __builtin_bswap16(word); });
  } else if (size == 4) {
    swap_words<uint32_t>(tensor.bytes(), [](uint32_t word) { return __builtin_bswap32(word); });
  } else if (size == 8) {
    swap_words<uint64_t>(tensor.bytes(), [](uint64_t word) { return __builtin_bswap64(word); });
  }
}

}  // namespace stoker::kernels
