#pragma once

#include <stoker/core/dtype.h>
#include <stoker/kernels/codecs/pixels.h>

#include <array>

namespace stoker::kernels {

/// The value of full intensity: an integer type's largest, or else 1.
double full_intensity(DType dtype);

/// Reads `count` elements of `dtype`, each divided by `unit`.
void load_samples(const uint8_t* in, DType dtype, double unit, int64_t count, double* out);

/// Writes `count` elements of `dtype`, each multiplied by `unit`, then rounded and saturated.
void store_samples(const double* in, double unit, int64_t count, DType dtype, uint8_t* out);

/// Replaces each byte by the element of `dtype` at that place in `table`.
void look_up_samples(const uint8_t* in, int64_t count, const uint8_t* table, DType dtype,
                     uint8_t* out);

/// Reads `count` samples of 1 to 16 `bits`, packed from each byte's high end, from sample `first`
/// on. They become uint8, or uint16 if they need it, `step` elements apart.
void unpack_samples(const uint8_t* in, int bits, int64_t first, int64_t count, uint8_t* out,
                    int64_t step = 1);

/// The sRGB colour, from 0 to 1, of a CIE L*a*b* colour under D50.
std::array<double, 3> lab_to_rgb(double lightness, double a, double b);

/// As `convert_pixels` for one pixel of red, green, blue and perhaps alpha, from 0 to 1.
void convert_real_pixel(const double* rgba, PixelFormat to, double* out);

}  // namespace stoker::kernels
