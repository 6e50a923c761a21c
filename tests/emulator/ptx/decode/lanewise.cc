#include "emulator/ptx/decode/lanewise.h"

namespace stoker::emulator::ptx {
namespace {

template <class T>
void blend(LaneMask lanes, const T* from, T* to) {
  for_independent_lanes(kAllLanes, [=](int lane) {
    const int32_t is_idle = (lanes & kLaneBits[lane]) == 0 ? -1 : 0;
    const auto kept = static_cast<T>(is_idle);
    to[lane] = (to[lane] & kept) | (from[lane] & ~kept);
  });
}

}  // namespace

bool are_few(LaneMask lanes) {
  // Not every host has an instruction that counts bits.
  for (int count = 0; count < 10; ++count) {
    lanes &= lanes - 1;
  }
  return lanes == 0;
}

void copy_lanes(LaneMask lanes, const uint32_t* from, uint32_t* to) { blend(lanes, from, to); }

void copy_lanes(LaneMask lanes, const uint64_t* from, uint64_t* to) { blend(lanes, from, to); }

}  // namespace stoker::emulator::ptx
