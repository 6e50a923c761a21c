#include <stoker/core/error.h>
#include <stoker/kernels/codecs/pixels.h>

#include <cstring>

namespace stoker::kernels {
namespace {

struct Rgb {
  int r, g, b;
};

uint8_t byte(int value) { return static_cast<uint8_t>(value); }

// The weights 0.299, 0.587 and 0.114 as libjpeg rounds them, so that every format agrees.
uint8_t luma(Rgb p) { return byte((19595 * p.r + 38470 * p.g + 7471 * p.b + 32768) >> 16); }

// `offset` plus the weighted sum, with weights in thousandths for inputs from 0 to 1.
uint8_t studio(Rgb p, int offset, Rgb weight) {
  constexpr int kUnit = 255 * 1000;
  const int sum = weight.r * p.r + weight.g * p.g + weight.b * p.b;
  return byte((sum + offset * kUnit + kUnit / 2) / kUnit);
}

template <class Load>
void store_pixels(Load load, uint8_t* out, PixelFormat to, int64_t count) {
  const auto store_triples = [&](auto transform) {
    for (int64_t i = 0; i < count; ++i) {
      const Rgb p = transform(load(i));
      out[3 * i] = byte(p.r);
      out[3 * i + 1] = byte(p.g);
      out[3 * i + 2] = byte(p.b);
    }
  };
  switch (to) {
    case PixelFormat::Gray:
      for (int64_t i = 0; i < count; ++i) {
        out[i] = luma(load(i));
      }
      return;
    case PixelFormat::Rgb:
      return store_triples([](Rgb p) { return p; });
    case PixelFormat::Bgr:
      return store_triples([](Rgb p) { return Rgb{p.b, p.g, p.r}; });
    case PixelFormat::YCbCr:
      return store_triples([](Rgb p) {
        return Rgb{studio(p, 16, {65481, 128553, 24966}), studio(p, 128, {-37797, -74203, 112000}),
                   studio(p, 128, {112000, -93786, -18214})};
      });
    default:
      throw InternalError("convert_pixels cannot produce a fourth channel");
  }
}

}  // namespace

void convert_pixels(const uint8_t* in, PixelFormat from, uint8_t* out, PixelFormat to,
                    int64_t count) {
  if (from == to) {
    std::memcpy(out, in, static_cast<size_t>(count * channel_count(to)));
    return;
  }
  const auto gray = [in](int64_t i) { return Rgb{in[i], in[i], in[i]}; };
  const auto rgb = [in, step = channel_count(from)](int64_t i) {
    return Rgb{in[step * i], in[step * i + 1], in[step * i + 2]};
  };
  const auto cmyk = [in](int64_t i) {
    const auto light = [p = in + 4 * i](int ink) { return (p[ink] * p[3] + 127) / 255; };
    return Rgb{light(0), light(1), light(2)};
  };
  switch (from) {
    case PixelFormat::Gray:
      return store_pixels(gray, out, to, count);
    case PixelFormat::Rgb:
    case PixelFormat::Rgba:
      return store_pixels(rgb, out, to, count);
    case PixelFormat::InvertedCmyk:
      return store_pixels(cmyk, out, to, count);
    default:
      throw InternalError("convert_pixels cannot read BGR or YCbCr");
  }
}

}  // namespace stoker::kernels
