#pragma once

#include <stoker/kernels/jpeg/idct.h>

#include <algorithm>
#include <bit>

// The lossy steps of libjpeg's encoder, for both devices.

namespace stoker::kernels::jpeg {

/// A coding unit's side in pixels. It has four blocks of luma, and one each of blue and red.
inline constexpr int kUnitSide = 16;

/// libjpeg's decoder repeats the chroma of an image this narrow, and interpolates that of others.
inline constexpr int kWidestUninterpolated = 4;

/// One of Y, Cb and Cr as a sum of R, G and B, with 16 bits of fraction.
struct ComponentWeights {
  int32_t red;
  int32_t green;
  int32_t blue;
  int32_t offset;

  constexpr int32_t operator()(const uint8_t* rgb) const {
    return (red * rgb[0] + green * rgb[1] + blue * rgb[2] + offset) >> 16;
  }
};

/// These give values around zero.
constexpr ComponentWeights luma_weights() { return {19595, 38470, 7471, 32768 - (128 << 16)}; }
constexpr ComponentWeights blue_weights() { return {-11059, -21709, 32768, 32767}; }
constexpr ComponentWeights red_weights() { return {32768, -27439, -5329, 32767}; }

/// The chroma sample in `column`, from the sum of its four pixels'.
constexpr int32_t mean_chroma(int32_t sum, int column) { return (sum + 1 + (column & 1)) >> 2; }

/// A component's quantization steps, row by row.
using Steps = std::array<uint8_t, 64>;

/// Those of luma and of chroma: the tables in annex K of ITU-T T.81, scaled as libjpeg does.
std::array<Steps, 2> steps_for_quality(int quality);

/// The bits that are rounded off after the pass along the rows, and after that down the columns.
inline constexpr int kForwardRowShift = 11;
inline constexpr int kForwardColumnShift = 15;

using BlockLine = std::array<int32_t, 8>;

/// One pass of the accurate integer transform, whose matrix is the transpose of the inverse's.
template <int kShift>
constexpr BlockLine forward_line(const BlockLine& in) {
  constexpr auto kWeights = kBasis;  // A GPU cannot read the host's copy.
  BlockLine out{};
  for (int u = 0; u < 8; ++u) {
    int32_t sum = 1 << (kShift - 1);
    for (int x = 0; x < 4; ++x) {
      sum += kWeights[x][u] * (u % 2 == 0 ? in[x] + in[7 - x] : in[x] - in[7 - x]);
    }
    out[u] = sum >> kShift;
  }
  return out;
}

/// What quantizes a coefficient, which the transform leaves 8 times too large. The excess makes
/// ties round away from zero, and is too small to move anything else.
constexpr float quantizing_factor(uint8_t step) {
  return (1 + 0x1p-20F) / static_cast<float>(8 * step);
}

/// Adding this leaves a float's nearest integer in its low bits.
inline constexpr float kRoundingBias = 0x1.8p23F;

constexpr int16_t quantize(int32_t coefficient, float factor) {
  const float biased = static_cast<float>(coefficient) * factor + kRoundingBias;
  return static_cast<int16_t>(std::bit_cast<int32_t>(biased));
}

}  // namespace stoker::kernels::jpeg
