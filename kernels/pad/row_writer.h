#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace stoker::kernels {

/// `count` runs of `bytes` bytes, each `stride` after the one before.
struct OutputRows {
  std::byte* out;
  int64_t count;
  int64_t stride;
  int64_t bytes;
};

/// Copies or fills rows, with no call per row when they are short.
class RowWriter {
 public:
  /// The first `element_size` bytes of `element` are what `fill` repeats. With `bypass_cache`, long
  /// rows are written straight to memory.
  RowWriter(const std::array<std::byte, 8>& element, int64_t element_size, bool bypass_cache);

  /// `in_stride` may be zero or negative. No row may overlap its own input.
  void copy(const std::byte* in, int64_t in_stride, const OutputRows& rows) const;
  void fill(const OutputRows& rows) const;

  /// Makes what this thread has written visible to others.
  void finish() const;

 private:
  static constexpr int64_t kPatternBytes = 1024;

  alignas(64) std::array<std::byte, kPatternBytes> pattern_;
  bool bypass_cache_;
};

}  // namespace stoker::kernels
