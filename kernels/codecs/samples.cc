#include <stoker/core/convert.h>
#include <stoker/kernels/codecs/samples.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace stoker::kernels {
namespace {

template <size_t Size>
void look_up_elements(const uint8_t* in, int64_t count, const uint8_t* table, uint8_t* out) {
  for (int64_t i = 0; i < count; ++i) {
    std::memcpy(out + i * Size, table + in[i] * Size, Size);
  }
}

}  // namespace

double full_intensity(DType dtype) {
  return visit_dtype(dtype, []<class T>() {
    if constexpr (std::integral<T>) {
      return static_cast<double>(std::numeric_limits<T>::max());
    } else {
      return 1.0;
    }
  });
}

void load_samples(const uint8_t* in, DType dtype, double unit, int64_t count, double* out) {
  visit_dtype(dtype, [&]<class T>() {
    std::transform(reinterpret_cast<const T*>(in), reinterpret_cast<const T*>(in) + count, out,
                   [unit](T value) { return convert<double>(value) / unit; });
  });
}

void store_samples(const double* in, double unit, int64_t count, DType dtype, uint8_t* out) {
  visit_dtype(dtype, [&]<class T>() {
    std::transform(in, in + count, reinterpret_cast<T*>(out),
                   [unit](double value) { return convert<T>(value * unit); });
  });
}

void look_up_samples(const uint8_t* in, int64_t count, const uint8_t* table, DType dtype,
                     uint8_t* out) {
  visit_dtype(dtype, [&]<class T>() { look_up_elements<sizeof(T)>(in, count, table, out); });
}

void unpack_samples(const uint8_t* in, int bits, int64_t first, int64_t count, uint8_t* out,
                    int64_t step) {
  in += first * bits / 8;
  int held = -static_cast<int>(first * bits % 8);
  uint32_t pending = 0;
  for (int64_t i = 0; i < count; ++i) {
    for (; held < bits; held += 8) {
      pending = (pending << 8) | *in++;
    }
    held -= bits;
    const uint32_t value = (pending >> held) & ((1U << bits) - 1);
    if (bits > 8) {
      reinterpret_cast<uint16_t*>(out)[i * step] = static_cast<uint16_t>(value);
    } else {
      out[i * step] = static_cast<uint8_t>(value);
    }
  }
}

std::array<double, 3> lab_to_rgb(double lightness, double a, double b) {
  const auto expand = [](double t) {
    return t > 6.0 / 29 ? t * t * t : 108.0 / 841 * (t - 4.0 / 29);
  };
  const auto encode = [](double light) {
    light = std::clamp(light, 0.0, 1.0);
    return light > 0.0031308 ? 1.055 * std::pow(light, 1 / 2.4) - 0.055 : 12.92 * light;
  };
  const double middle = (lightness + 16) / 116;
  const double x = 0.96422 * expand(middle + a / 500);
  const double y = expand(middle);
  const double z = 0.82521 * expand(middle - b / 200);
  // The matrix includes the Bradford adaptation to sRGB's white.
  return {encode(3.1338561 * x - 1.6168667 * y - 0.4906146 * z),
          encode(-0.9787684 * x + 1.9161415 * y + 0.0334540 * z),
          encode(0.0719453 * x - 0.2289914 * y + 1.4052427 * z)};
}

void convert_real_pixel(const double* rgba, PixelFormat to, double* out) {
  const double red = rgba[0];
  const double green = rgba[1];
  const double blue = rgba[2];
  // Grey stays exactly as it is, infinity included.
  const auto luma = [&] {
    return red == green && green == blue ? red : 0.299 * red + 0.587 * green + 0.114 * blue;
  };
  switch (to) {
    case PixelFormat::Gray:
      out[0] = luma();
      return;
    case PixelFormat::Bgr:
      std::reverse_copy(rgba, rgba + 3, out);
      return;
    case PixelFormat::YCbCr:
      out[0] = (16 + 219 * luma()) / 255;
      out[1] = (128 + 112 * (blue - luma()) / 0.886) / 255;
      out[2] = (128 + 112 * (red - luma()) / 0.701) / 255;
      return;
    case PixelFormat::Rgba:
      out[3] = rgba[3];
      [[fallthrough]];
    default:
      std::copy_n(rgba, 3, out);
  }
}

}  // namespace stoker::kernels
