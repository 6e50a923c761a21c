#include <stoker/kernels/elementwise/repeat.h>

#include <stoker/kernels/simd.h>

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stoker/kernels/elementwise/repeat.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int64_t kShuffleBytes = 16;

/// For blocks whose repeats fit one shuffle, such as a mask's pixel for three channels. Returns how
/// many blocks it did, which leaves those too near the end of `in` to be loaded as a vector.
int64_t repeat_by_shuffle([[maybe_unused]] std::byte* out, [[maybe_unused]] const std::byte* in,
                          [[maybe_unused]] int64_t count, [[maybe_unused]] int64_t block_bytes,
                          [[maybe_unused]] int64_t times) {
  int64_t done = 0;
#if HWY_TARGET != HWY_SCALAR
  const int64_t run_bytes = block_bytes * times;
  if (run_bytes > kShuffleBytes) {
    return 0;
  }
  const int64_t blocks_per_step = kShuffleBytes / run_bytes;
  uint8_t sources[kShuffleBytes] = {};
  uint8_t* source = sources;
  for (int64_t block = 0; block < blocks_per_step; ++block) {
    for (int64_t time = 0; time < times; ++time) {
      for (int64_t byte = 0; byte < block_bytes; ++byte) {
        *source++ = static_cast<uint8_t>(block * block_bytes + byte);
      }
    }
  }
  const hn::Full128<uint8_t> d;
  const auto shuffle = hn::LoadU(d, sources);
  for (; (count - done) * block_bytes >= kShuffleBytes; done += blocks_per_step) {
    const auto blocks = hn::LoadU(d, reinterpret_cast<const uint8_t*>(in) + done * block_bytes);
    hn::StoreU(hn::TableLookupBytes(blocks, shuffle), d,
               reinterpret_cast<uint8_t*>(out) + done * run_bytes);
  }
#endif
  return done;
}

/// For blocks the size of a lane. A run's last vector spills over, and the next run overwrites it.
template <class Lane>
void repeat_lanes(std::byte* out, const std::byte* in, int64_t count, int64_t times) {
  const hn::CappedTag<Lane, kRepeatSlack / sizeof(Lane)> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  for (int64_t block = 0; block < count; ++block) {
    Lane value = 0;
    std::memcpy(&value, in + block * sizeof(Lane), sizeof(Lane));
    const auto repeated = hn::Set(d, value);
    for (int64_t time = 0; time < times; time += lanes) {
      hn::StoreU(repeated, d, reinterpret_cast<Lane*>(out) + block * times + time);
    }
  }
}

/// For a few repeats of short blocks, where calls to memcpy would cost more than the copying.
/// Returns how many blocks it did, as `repeat_by_shuffle` does.
int64_t repeat_by_overcopying(std::byte* out, const std::byte* in, int64_t count,
                              int64_t block_bytes, int64_t times) {
  constexpr int64_t kCopyBytes = 32;
  constexpr int64_t kMostTimes = 32;
  if (block_bytes > kCopyBytes || times > kMostTimes) {
    return 0;
  }
  int64_t done = 0;
  for (; (count - done) * block_bytes >= kCopyBytes; ++done, in += block_bytes) {
    for (int64_t time = 0; time < times; ++time, out += block_bytes) {
      std::memcpy(out, in, kCopyBytes);
    }
  }
  return done;
}

void repeat_by_doubling(std::byte* out, const std::byte* in, int64_t count, int64_t block_bytes,
                        int64_t times) {
  const int64_t run_bytes = block_bytes * times;
  for (int64_t block = 0; block < count; ++block, in += block_bytes, out += run_bytes) {
    std::memcpy(out, in, block_bytes);
    for (int64_t filled = block_bytes; filled < run_bytes; filled *= 2) {
      std::memcpy(out + filled, out, std::min(filled, run_bytes - filled));
    }
  }
}

void repeat(std::byte* out, const std::byte* in, int64_t count, int64_t block_bytes,
            int64_t times) {
  const auto skip = [&](int64_t blocks) {
    in += blocks * block_bytes;
    out += blocks * block_bytes * times;
    count -= blocks;
  };
  skip(repeat_by_shuffle(out, in, count, block_bytes, times));
  switch (block_bytes) {
    case 1:
      return repeat_lanes<uint8_t>(out, in, count, times);
    case 2:
      return repeat_lanes<uint16_t>(out, in, count, times);
    case 4:
      return repeat_lanes<uint32_t>(out, in, count, times);
    case 8:
      return repeat_lanes<uint64_t>(out, in, count, times);
    default:
      skip(repeat_by_overcopying(out, in, count, block_bytes, times));
      return repeat_by_doubling(out, in, count, block_bytes, times);
  }
}

}  // namespace
}  // namespace stoker::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker::kernels {

HWY_EXPORT(repeat);

void repeat_blocks(std::byte* out, const std::byte* in, int64_t count, int64_t block_bytes,
                   int64_t times) {
  HWY_DYNAMIC_DISPATCH(repeat)(out, in, count, block_bytes, times);
}

}  // namespace stoker::kernels
#endif
