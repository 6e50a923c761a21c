#include <stoker/kernels/crop_normalize/rgb_planes.h>

#include <stoker/kernels/copy/copy_plan.h>
#include <stoker/kernels/simd.h>

#include <algorithm>
#include <array>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stoker/kernels/crop_normalize/rgb_planes.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::HWY_NAMESPACE {
namespace {

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2 && !defined(HWY_DISABLE_F16C)

namespace hn = hwy::HWY_NAMESPACE;

constexpr int kChannels = 3;
constexpr int64_t kPixels = 8;
constexpr int64_t kCacheLine = 64;
constexpr hn::FixedTag<float, kPixels> kFloats;
constexpr hn::FixedTag<int32_t, kPixels> kInts;
constexpr hn::FixedTag<uint8_t, 32> kBytes;
using Floats = hn::Vec<hn::FixedTag<float, kPixels>>;
using Bytes = hn::Vec<hn::FixedTag<uint8_t, 32>>;

// Eight pixels are read as two overlapping halves, since shuffles stay within 16 bytes. The half
// that holds the first four to be written goes in the lower lanes.
struct PixelReader {
  explicit PixelReader(int64_t pixel_stride)
      : stride(pixel_stride), lower(stride > 0 ? 0 : -13), upper(stride > 0 ? 8 : -21) {}

  Bytes load(const std::byte* row, int64_t x) const {
    const hn::Full128<uint8_t> half;
    const auto* pixel = reinterpret_cast<const uint8_t*>(row + x * stride);
    return hn::Combine(kBytes, hn::LoadU(half, pixel + upper), hn::LoadU(half, pixel + lower));
  }

  // The shuffle that widens one channel of what `load` returns to 32 bits.
  Bytes selector(int channel) const {
    std::array<uint8_t, 32> sources;
    sources.fill(0x80);
    for (int64_t x = 0; x < kPixels; ++x) {
      sources[4 * x] = static_cast<uint8_t>(x * stride + channel - (x < 4 ? lower : upper));
    }
    return hn::LoadU(kBytes, sources.data());
  }

  int64_t stride;
  int64_t lower;
  int64_t upper;
};

struct Plane {
  Floats normalize(Bytes pixels) const {
    const auto values = hn::BitCast(kInts, hn::TableLookupBytesOr0(pixels, selector));
    return hn::Mul(hn::Sub(hn::ConvertTo(kFloats, values), mean), factor);
  }

  Bytes selector;
  Floats mean;
  Floats factor;
};

template <class Out, bool kBypassCache>
HWY_INLINE void store(Floats values, std::byte* out) {
  const hn::FixedTag<uint8_t, kPixels * sizeof(Out)> d;
  hn::Vec<decltype(d)> bytes;
  if constexpr (std::is_same_v<Out, float>) {
    bytes = hn::BitCast(d, values);
  } else {
    bytes = hn::BitCast(d, hn::DemoteTo(hn::FixedTag<hwy::float16_t, kPixels>(), values));
  }
  if constexpr (kBypassCache) {
    hn::Stream(bytes, d, reinterpret_cast<uint8_t*>(out));
  } else {
    hn::StoreU(bytes, d, reinterpret_cast<uint8_t*>(out));
  }
}

// Writes a cache line of each plane in turn, so that no line waits half written.
template <class Out, bool kBypassCache>
HWY_NOINLINE void write_row(const std::array<Plane, kChannels>& channels, PixelReader reader,
                            const std::byte* in, std::byte* out, int64_t plane_stride,
                            int64_t width) {
  constexpr int64_t kSize = sizeof(Out);
  constexpr int64_t kStep = kCacheLine / kSize;
  const std::array<Plane, kChannels> planes = channels;
  for (int64_t next = 0; next < width; next += kStep) {
    const int64_t x = std::min(next, width - kStep);  // The last step overlaps.
    std::array<Bytes, kStep / kPixels> pixels;
#pragma GCC unroll 4
    for (int64_t i = 0; i < kStep / kPixels; ++i) {
      pixels[i] = reader.load(in, x + i * kPixels);
    }
#pragma GCC unroll 3
    for (int c = 0; c < kChannels; ++c) {
#pragma GCC unroll 4
      for (int64_t i = 0; i < kStep / kPixels; ++i) {
        store<Out, kBypassCache>(planes[c].normalize(pixels[i]),
                                 out + c * plane_stride + (x + i * kPixels) * kSize);
      }
    }
  }
}

bool covers_whole_cache_lines(const CopyPlan& rows, int64_t row_bytes, int64_t plane_stride) {
  auto bits =
      static_cast<int64_t>(reinterpret_cast<uintptr_t>(rows.out)) | row_bytes | plane_stride;
  for (int axis = 0; axis < rows.rank; ++axis) {
    bits |= rows.axes[axis].out_stride;
  }
  return bits % kCacheLine == 0;
}

bool try_normalize_rgb_to_planes(const CropNormalizeTask& task, const MutableStridedView& out) {
  const int axis = task.channel_axis;
  const bool is_float = out.dtype == DType::Float32;
  if (task.in.dtype != DType::UInt8 || task.in.shape[axis] != kChannels ||
      task.in.strides[axis] != 1 || (!is_float && out.dtype != DType::Float16)) {
    return false;
  }
  Shape plane_shape = out.shape;
  plane_shape[axis] = 1;
  CopyPlan rows(task.in.data, task.in.strides, out.data, out.strides, plane_shape);
  const CopyAxis columns = rows.take(rows.rank - 1);
  const int64_t row_bytes = columns.extent * columns.out_stride;
  if (std::abs(columns.in_stride) != kChannels || columns.out_stride != size_of(out.dtype) ||
      row_bytes < kCacheLine ||
      (task.bypass_cache && !covers_whole_cache_lines(rows, row_bytes, out.strides[axis]))) {
    return false;
  }

  const PixelReader reader(columns.in_stride);
  std::array<Plane, kChannels> planes;
  for (int c = 0; c < kChannels; ++c) {
    const ChannelNormalization& channel = task.channels[task.start[axis] + c];
    if (channel.offset != 0 || !std::signbit(channel.offset)) {
      return false;
    }
    planes[c] = {reader.selector(c), hn::Set(kFloats, channel.mean),
                 hn::Set(kFloats, channel.factor)};
  }
  const auto bypassing = is_float ? write_row<float, true> : write_row<Float16, true>;
  const auto cached = is_float ? write_row<float, false> : write_row<Float16, false>;
  const auto write = task.bypass_cache ? bypassing : cached;
  rows.for_each_position([&](const std::byte* from, std::byte* to) {
    write(planes, reader, from, to, out.strides[axis], columns.extent);
  });
  return true;
}

#else

bool try_normalize_rgb_to_planes(const CropNormalizeTask& /*task*/,
                                 const MutableStridedView& /*out*/) {
  return false;
}

#endif

}  // namespace
}  // namespace stoker::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker::kernels {

HWY_EXPORT(try_normalize_rgb_to_planes);

bool try_normalize_rgb_to_planes(const CropNormalizeTask& task, const MutableStridedView& out) {
  return HWY_DYNAMIC_DISPATCH(try_normalize_rgb_to_planes)(task, out);
}

}  // namespace stoker::kernels
#endif
