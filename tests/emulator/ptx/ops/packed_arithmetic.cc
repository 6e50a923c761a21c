#include <algorithm>
#include <cstdlib>

#include "emulator/ptx/ops/integer_math.h"
#include "emulator/ptx/ops/ops.h"

// Instructions on the bytes or halves of a word. For compute_75, nvcc makes its other SIMD
// intrinsics from plain integer instructions.

namespace stoker::emulator::ptx {
namespace {

/// The modifiers, which handlers get as one more operand.
struct Packing {
  uint8_t parts = 4;
  /// Of the second factor of a dot product.
  uint8_t first_byte = 0;
  bool is_first_signed = false;
  bool is_second_signed = false;
  bool is_result_signed = false;
  bool saturates = false;
  bool accumulates = false;
  bool padding = false;

  uint32_t part_bits() const { return 32 / parts; }
  Value value() const { return Value::of(std::bit_cast<uint64_t>(*this)); }
};

int64_t part(uint32_t word, uint32_t index, uint32_t bits, bool is_signed) {
  return extend(word >> (index * bits), bits, is_signed);
}

constexpr auto kDotProduct = [](uint32_t a, uint32_t b, uint32_t sum, uint64_t modifiers) {
  const auto packing = std::bit_cast<Packing>(modifiers);
  for (uint32_t index = 0; index < packing.parts; ++index) {
    sum += part(a, index, packing.part_bits(), packing.is_first_signed) *
           part(b, packing.first_byte + index, 8, packing.is_second_signed);
  }
  return sum;
};

constexpr auto kAbsoluteDifferences = [](uint32_t a, uint32_t b, uint32_t sum, uint64_t modifiers) {
  const auto packing = std::bit_cast<Packing>(modifiers);
  const uint32_t bits = packing.part_bits();
  uint32_t packed = 0;
  for (uint32_t index = 0; index < packing.parts; ++index) {
    int64_t difference = std::abs(part(a, index, bits, packing.is_first_signed) -
                                  part(b, index, bits, packing.is_second_signed));
    if (packing.saturates) {
      difference = std::min(difference, (int64_t{1} << (bits - packing.is_result_signed)) - 1);
    }
    sum += difference;
    packed |= extend(difference, bits, false) << (index * bits);
  }
  return packing.accumulates ? sum : packed;
};

}  // namespace

bool decode_packed_arithmetic(Operation& op) {
  const std::string_view name = op.name();
  const bool is_dot_product = name == "dp4a" || name == "dp2a";
  if (!is_dot_product && name != "vabsdiff4" && name != "vabsdiff2") {
    return false;
  }
  Packing packing;
  packing.parts = name == "dp4a" || name == "vabsdiff4" ? 4 : 2;
  packing.is_result_signed = !is_dot_product && op.take_type().is_signed();
  packing.is_first_signed = op.take_type().is_signed();
  packing.is_second_signed = op.take_type().is_signed();
  if (is_dot_product) {
    packing.first_byte = name == "dp2a" && op.take_any({"lo", "hi"}) == "hi" ? 2 : 0;
    op.assign(op[0], kDotProduct, {op[1], op[2], op[3], packing.value()});
  } else {
    packing.saturates = op.take("sat");
    packing.accumulates = op.take("add");
    op.assign(op[0], kAbsoluteDifferences, {op[1], op[2], op[3], packing.value()});
  }
  return true;
}

}  // namespace stoker::emulator::ptx
