#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace stoker::kernels::jpeg {

/// How many samples beyond a row's last these functions may read.
inline constexpr int kColourSlack = 64;

/// One row of pixels to make.
struct ColourRow {
  const uint8_t* luma = nullptr;  ///< The first pixel's.
  int width = 0;
  bool is_bgr = false;
  uint8_t* out = nullptr;
  const uint8_t* out_end =
      nullptr;  ///< What lies between the row's end and this may be overwritten.
};

/// Converts a row whose chroma has full resolution, as libjpeg does.
void convert_row(const ColourRow& row, const uint8_t* blue, const uint8_t* red);

/// Chroma with one sample for two columns, in the row that is nearest and in the next nearest. They
/// start at the first pixel's sample, and their neighbours on both sides are read.
struct HalvedChroma {
  std::array<const uint8_t*, 2> near{};  ///< Blue, then red.
  std::array<const uint8_t*, 2> far{};
  bool is_halved_down = false;  ///< Otherwise `far` equals `near`.
  bool starts_odd = false;      ///< Whether the first pixel is the second of its sample.
  int16_t* sums = nullptr;      ///< Room for `chroma_sums_size` values.
};

constexpr int chroma_sums_size(int width) { return 2 * (width / 2 + 2 * kColourSlack); }

/// The same with libjpeg's "fancy" upsampling, a triangle filter.
void convert_row(const ColourRow& row, const HalvedChroma& chroma);

}  // namespace stoker::kernels::jpeg
