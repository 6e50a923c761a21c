#include <stoker/kernels/jpeg/skip_table.h>

#include <algorithm>

namespace stoker::kernels::jpeg {

// An entry is its first symbol plus the entry of a narrower table for the bits that remain.
void SkipTable::fill(const HuffmanSpec& spec) {
  std::fill_n(entries_.begin(), kSize, 0);
  std::fill_n(entries_.begin() + kSize, kSize, kUnknown << kAdvanceShift);
  for (int width = 1; width <= kBits; ++width) {
    spec.for_each_code(width, [&](int code, Symbol symbol) {
      const int count = 1 << (width - symbol.code_bits);
      uint16_t* out = &entries_[(1 << width) + code * count];
      const int advance = symbol.advance == 0 ? kEndsBlock : symbol.advance;
      const auto first = static_cast<uint16_t>(advance << kAdvanceShift | symbol.bits());
      if (symbol.advance == 0 || symbol.bits() >= width) {
        std::fill_n(out, count, first);
        return;
      }
      const int rest_size = 1 << (width - symbol.bits());
      for (int i = 0; i < count; i += rest_size) {
        std::transform(&entries_[rest_size], &entries_[2 * rest_size], out + i,
                       [first](uint16_t rest) { return static_cast<uint16_t>(first + rest); });
      }
    });
  }
}

}  // namespace stoker::kernels::jpeg
