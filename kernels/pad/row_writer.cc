#include <stoker/kernels/pad/row_writer.h>

#include <stoker/kernels/simd.h>

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stoker/kernels/pad/row_writer.cc"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int64_t kLine = 64;

/// Copies at least a cache line, past the cache. If the input `repeats` with every line, only its
/// first two are read.
void stream_bytes(const std::byte* in, bool repeats, std::byte* out, int64_t bytes) {
  const int64_t line_step = repeats ? 0 : kLine;
  const auto head = static_cast<int64_t>(-reinterpret_cast<uintptr_t>(out) % kLine);
  std::memcpy(out, in, static_cast<size_t>(head));
  const hn::CappedTag<uint8_t, kLine> d;
  const auto* from = reinterpret_cast<const uint8_t*>(in) + head;
  auto* to = reinterpret_cast<uint8_t*>(out) + head;
  for (bytes -= head; bytes >= kLine; bytes -= kLine, from += line_step, to += kLine) {
    for (size_t offset = 0; offset < kLine; offset += hn::Lanes(d)) {
      hn::Stream(hn::LoadU(d, from + offset), d, to + offset);
    }
  }
  std::memcpy(to, from, static_cast<size_t>(bytes));
}

}  // namespace
}  // namespace stoker::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker::kernels {
namespace {

// The partial lines at a row's ends go through the cache, and in a shorter row they dominate.
constexpr int64_t kShortestStreamedRow = 1024;

/// For rows of `kBytes` to twice that: two moves, which may overlap.
template <size_t kBytes>
void copy_short_rows(const std::byte* in, int64_t in_stride, OutputRows rows) {
  const int64_t second = rows.bytes - static_cast<int64_t>(kBytes);
  for (int64_t row = 0; row < rows.count; ++row) {
    const std::byte* from = in + row * in_stride;
    std::byte* to = rows.out + row * rows.stride;
    std::memcpy(to, from, kBytes);
    if (second > 0) {
      std::memcpy(to + second, from + second, kBytes);
    }
  }
}

HWY_EXPORT(stream_bytes);

void stream(const std::byte* in, bool repeats, std::byte* out, int64_t bytes) {
  HWY_DYNAMIC_DISPATCH(stream_bytes)(in, repeats, out, bytes);
}

}  // namespace

RowWriter::RowWriter(const std::array<std::byte, 8>& element, int64_t element_size,
                     bool bypass_cache)
    : bypass_cache_(bypass_cache) {
  std::array<std::byte, 8> word;
  for (int64_t index = 0; index < std::ssize(word); ++index) {
    word[index] = element[index & (element_size - 1)];
  }
  for (size_t offset = 0; offset < pattern_.size(); offset += word.size()) {
    std::memcpy(&pattern_[offset], word.data(), word.size());
  }
}

void RowWriter::copy(const std::byte* in, int64_t in_stride, const OutputRows& rows) const {
  if (rows.bytes > 64) {
    for (int64_t row = 0; row < rows.count; ++row) {
      std::byte* to = rows.out + row * rows.stride;
      if (bypass_cache_ && rows.bytes >= kShortestStreamedRow) {
        stream(in + row * in_stride, /*repeats=*/false, to, rows.bytes);
      } else {
        std::memcpy(to, in + row * in_stride, static_cast<size_t>(rows.bytes));
      }
    }
  } else if (rows.bytes >= 32) {
    copy_short_rows<32>(in, in_stride, rows);
  } else if (rows.bytes >= 16) {
    copy_short_rows<16>(in, in_stride, rows);
  } else if (rows.bytes >= 8) {
    copy_short_rows<8>(in, in_stride, rows);
  } else if (rows.bytes >= 4) {
    copy_short_rows<4>(in, in_stride, rows);
  } else if (rows.bytes >= 2) {
    copy_short_rows<2>(in, in_stride, rows);
  } else if (rows.bytes == 1) {
    copy_short_rows<1>(in, in_stride, rows);
  }
}

void RowWriter::fill(const OutputRows& rows) const {
  if (bypass_cache_ && rows.bytes >= kShortestStreamedRow) {
    for (int64_t row = 0; row < rows.count; ++row) {
      stream(pattern_.data(), /*repeats=*/true, rows.out + row * rows.stride, rows.bytes);
    }
    return;
  }
  for (int64_t done = 0; done < rows.bytes; done += kPatternBytes) {
    copy(pattern_.data(), 0,
         {rows.out + done, rows.count, rows.stride, std::min(kPatternBytes, rows.bytes - done)});
  }
}

void RowWriter::finish() const {
  if (bypass_cache_) {
    hwy::FlushStream();
  }
}

}  // namespace stoker::kernels
#endif
