#include <stoker/core/random.h>

#include <bit>
#include <cmath>

namespace stoker {
namespace {

uint32_t low_half(uint64_t x) { return static_cast<uint32_t>(x); }
uint32_t high_half(uint64_t x) { return static_cast<uint32_t>(x >> 32); }

}  // namespace

std::array<uint32_t, 4> philox(std::array<uint32_t, 4> counter, uint64_t key) {
  uint32_t key0 = low_half(key);
  uint32_t key1 = high_half(key);
  for (int round = 0; round < 10; ++round) {
    const uint64_t first = uint64_t{0xD2511F53} * counter[0];
    const uint64_t second = uint64_t{0xCD9E8D57} * counter[2];
    counter = {high_half(second) ^ counter[1] ^ key0, low_half(second),
               high_half(first) ^ counter[3] ^ key1, low_half(first)};
    key0 += 0x9E3779B9;
    key1 += 0xBB67AE85;
  }
  return counter;
}

void Rng::refill() {
  block_ = philox({low_half(blocks_drawn_), high_half(blocks_drawn_), low_half(position_),
                   high_half(position_)},
                  key_);
  ++blocks_drawn_;
  used_ = 0;
}

uint64_t Rng::below(uint64_t count) {
  if (count <= 1) {
    return 0;
  }
  const uint64_t mask = ~uint64_t{0} >> std::countl_zero(count - 1);
  uint64_t value = 0;
  do {
    value = (high_half(mask) == 0 ? next_u32() : next_u64()) & mask;
  } while (value >= count);
  return value;
}

double Rng::normal() {
  if (has_spare_normal_) {
    has_spare_normal_ = false;
    return spare_normal_;
  }
  // Marsaglia's polar method, which yields two values a time.
  while (true) {
    const double x = uniform(-1, 1);
    const double y = uniform(-1, 1);
    const double square = x * x + y * y;
    if (square > 0 && square < 1) {
      const double scale = std::sqrt(-2 * std::log(square) / square);
      spare_normal_ = y * scale;
      has_spare_normal_ = true;
      return x * scale;
    }
  }
}

}  // namespace stoker
