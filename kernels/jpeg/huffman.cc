#include <stoker/kernels/jpeg/huffman.h>

#include <algorithm>
#include <bit>

namespace stoker::kernels::jpeg {

static_assert(std::endian::native == std::endian::little, "load_stream swaps bytes");

bool HuffmanSpec::is_valid() const {
  if (bytes.size() < 16) {
    return false;
  }
  int end = 0;
  for (int length = 1; length <= 16; ++length) {
    end = 2 * end + bytes[length - 1];
  }
  const auto is_category = [](uint8_t byte) { return byte <= 15; };
  return end < (1 << 16) && (!is_dc || std::ranges::all_of(bytes.subspan(16), is_category));
}

HuffmanCode::HuffmanCode(const HuffmanSpec& spec) : spec_(spec) {
  int code = 0;
  int number = 0;
  for (int i = 0; i < 16; ++i, code *= 2) {
    offsets_[i] = number - code;
    code += spec.bytes[i];
    number += spec.bytes[i];
    ends_[i] = static_cast<uint16_t>(code << (15 - i));
  }
}

}  // namespace stoker::kernels::jpeg
