#include <stoker/core/error.h>
#include <stoker/kernels/codecs/pixel_writer.h>
#include <stoker/kernels/codecs/samples.h>

#include <algorithm>
#include <cmath>

namespace stoker::kernels {
namespace {

bool counts_darkness(ColorModel model) {
  return model == ColorModel::InvertedGray || model == ColorModel::Cmyk;
}

// Fills `out` with what `level` makes of the first `used` samples of each pixel.
template <class T, class Level>
void gather_levels(const T* in, int channels, int used, int64_t count, uint8_t* out, Level level) {
  if (used == channels) {
    std::transform(in, in + count * channels, out, level);
    return;
  }
  for (int64_t i = 0; i < count; ++i) {
    std::transform(in + i * channels, in + i * channels + used, out + i * used, level);
  }
}

template <class T>
void look_up_colors(const T* in, int channels, Bytes palette, int64_t count, uint8_t* out) {
  static constexpr std::array<uint8_t, 3> kBlack{};
  for (int64_t i = 0; i < count; ++i) {
    const size_t at = size_t{3} * in[i * channels];
    std::memcpy(out + 3 * i, at < palette.size() ? &palette[at] : kBlack.data(), 3);
  }
}

// The red, green, blue and straight alpha of one pixel whose samples run from 0 to 1.
std::array<double, 4> straight_rgba(const double* in, const StoredPixels& stored) {
  const int colors = color_count(stored.model);
  const double alpha = stored.channels > colors ? in[colors] : 1;
  if (stored.model == ColorModel::Lab) {
    const auto chroma = [&](double fraction) {
      return 256 * fraction * stored.max_value / (stored.max_value + 1) -
             (fraction > 0.5 ? 256 : 0);
    };
    const auto [red, green, blue] = lab_to_rgb(100 * in[0], chroma(in[1]), chroma(in[2]));
    return {red, green, blue, alpha};
  }
  const auto light = [&](int channel) {
    double value = in[channel];
    if (stored.is_premultiplied) {
      value = alpha > 0 ? value / alpha : 0;
      value = is_integer(stored.dtype) ? std::min(value, 1.0) : value;
    }
    return counts_darkness(stored.model) ? 1 - value : value;
  };
  if (colors == 1) {
    const double grey = light(0);
    return {grey, grey, grey, alpha};
  }
  const double paper = colors == 4 ? light(3) : 1;
  return {light(0) * paper, light(1) * paper, light(2) * paper, alpha};
}

DataError not_a_mask() {
  return DataError(
      "the image has colours but no palette, so 'palette_indices' finds no labels in it; save "
      "masks without loss, as palette or grey PNG files");
}

}  // namespace

PixelWriter::PixelWriter(Scratchpad& scratch, const DecodeTask& task, const StoredPixels& stored)
    : task_(task), stored_(stored), route_(choose_route()) {
  if (task.content != ImageContent::Bands && task.header.bands > 2 &&
      color_count(stored.model) == 1) {
    throw DataError("the image has ", task.header.bands,
                    " bands and does not say which are colours; decode it with "
                    "output_type=ANY_DATA and choose among them");
  }
  if (used_channels() > stored.channels) {
    throw DataError("the image is corrupt: its pixels have fewer channels than its header says");
  }
  if (route_ == Route::Indices &&
      (stored.model == ColorModel::Cmyk || stored.model == ColorModel::Lab)) {
    throw not_a_mask();
  }
  if (route_ == Route::ThroughBytes) {
    prepare_bytes(scratch);
  } else if (route_ != Route::Copy) {
    stored_reals_ = scratch.allocate<double>(task.window.width * stored.channels).data();
    output_reals_ = scratch.allocate<double>(task.window.width * task.channels()).data();
  }
}

PixelWriter::Route PixelWriter::choose_route() const {
  const bool has_same_elements =
      stored_.dtype == task_.dtype && stored_.channels == task_.channels();
  if (task_.content == ImageContent::Indices) {
    return has_same_elements ? Route::Copy : Route::Indices;
  }
  if (stored_.model == ColorModel::Palette) {
    return Route::ThroughBytes;
  }
  if ((stored_.is_premultiplied || stored_.model == ColorModel::Lab) &&
      task_.content == ImageContent::Colors) {
    return Route::ThroughReals;
  }
  const bool is_rgb = task_.format == PixelFormat::Rgb || task_.format == PixelFormat::Rgba;
  const bool has_same_meaning =
      task_.content == ImageContent::Bands || (stored_.model == ColorModel::Rgb && is_rgb) ||
      (stored_.model == ColorModel::Gray && task_.format == PixelFormat::Gray);
  if (has_same_elements && has_same_meaning && stored_.max_value == full_intensity(task_.dtype)) {
    return Route::Copy;
  }
  const bool wants_bytes = task_.dtype == DType::UInt8;
  const bool suits_bytes =
      stored_.dtype == DType::UInt8
          ? wants_bytes || std::fmod(255, stored_.max_value) == 0
          : wants_bytes && stored_.dtype == DType::UInt16 && stored_.max_value == UINT16_MAX;
  return suits_bytes ? Route::ThroughBytes : Route::ThroughReals;
}

int PixelWriter::used_channels() const {
  if (task_.content == ImageContent::Bands) {
    return task_.header.bands;
  }
  const bool keeps_alpha =
      task_.content == ImageContent::Colors && task_.format == PixelFormat::Rgba;
  return keeps_alpha ? 4 : color_count(stored_.model);
}

void PixelWriter::prepare_bytes(Scratchpad& scratch) {
  if (stored_.model == ColorModel::Cmyk) {
    byte_format_ = PixelFormat::InvertedCmyk;
  } else if (stored_.model == ColorModel::Rgb || stored_.model == ColorModel::Palette) {
    byte_format_ = used_channels() == 4 ? PixelFormat::Rgba : PixelFormat::Rgb;
  }
  const int64_t width = task_.window.width;
  stored_bytes_ = scratch.allocate<uint8_t>(width * std::max(used_channels(), 3)).data();

  const bool inverts = counts_darkness(stored_.model) && task_.content == ImageContent::Colors;
  const int most = stored_.dtype == DType::UInt8 ? static_cast<int>(stored_.max_value) : 255;
  for (int i = 0; i < 256; ++i) {
    const int level = (std::min(i, most) * 255 + most / 2) / most;
    levels_[i] = static_cast<uint8_t>(inverts ? 255 - level : level);
  }
  keeps_levels_ = most == 255 && !inverts;

  if (task_.dtype != DType::UInt8) {
    output_bytes_ = scratch.allocate<uint8_t>(width * task_.channels()).data();
    widened_ = scratch.allocate<uint8_t>(256 * size_of(task_.dtype)).data();
    std::array<double, 256> reals{};
    for (int i = 0; i < 256; ++i) {
      reals[i] = i / 255.0;
    }
    store_samples(reals.data(), full_intensity(task_.dtype), 256, task_.dtype, widened_);
  }
}

const uint8_t* PixelWriter::to_bytes(const uint8_t* in, int64_t count) {
  const auto* words = reinterpret_cast<const uint16_t*>(in);
  const bool has_words = stored_.dtype == DType::UInt16;
  const int channels = stored_.channels;
  if (stored_.model == ColorModel::Palette && has_words) {
    look_up_colors(words, channels, stored_.palette, count, stored_bytes_);
  } else if (stored_.model == ColorModel::Palette) {
    look_up_colors(in, channels, stored_.palette, count, stored_bytes_);
  } else if (has_words) {
    gather_levels(words, channels, used_channels(), count, stored_bytes_,
                  [this](uint16_t value) { return levels_[value >> 8]; });
  } else if (keeps_levels_ && used_channels() == channels) {
    return in;
  } else {
    gather_levels(in, channels, used_channels(), count, stored_bytes_,
                  [this](uint8_t value) { return levels_[value]; });
  }
  return stored_bytes_;
}

void PixelWriter::write_through_bytes(const uint8_t* in, int64_t count, uint8_t* out) {
  const uint8_t* bytes = to_bytes(in, count);
  const bool widens = widened_ != nullptr;
  if (task_.content == ImageContent::Colors) {
    convert_pixels(bytes, byte_format_, widens ? output_bytes_ : out, task_.format, count);
    bytes = output_bytes_;
  } else if (!widens) {
    std::copy_n(bytes, count * task_.channels(), out);
  }
  if (widens) {
    look_up_samples(bytes, count * task_.channels(), widened_, task_.dtype, out);
  }
}

void PixelWriter::write_through_reals(const uint8_t* in, int64_t count, uint8_t* out) {
  load_samples(in, stored_.dtype, stored_.max_value, count * stored_.channels, stored_reals_);
  const int channels = task_.channels();
  const bool converts = task_.content == ImageContent::Colors;
  for (int64_t i = 0; converts && i < count; ++i) {
    convert_real_pixel(straight_rgba(stored_reals_ + i * stored_.channels, stored_).data(),
                       task_.format, output_reals_ + i * channels);
  }
  store_samples(converts ? output_reals_ : stored_reals_, full_intensity(task_.dtype),
                count * channels, task_.dtype, out);
}

void PixelWriter::write_indices(const uint8_t* in, int64_t count, uint8_t* out) {
  load_samples(in, stored_.dtype, 1, count * stored_.channels, stored_reals_);
  for (int64_t i = 0; i < count; ++i) {
    const double* pixel = stored_reals_ + i * stored_.channels;
    // Many tools save a grey mask with three equal channels.
    if (stored_.model == ColorModel::Rgb && (pixel[0] != pixel[1] || pixel[0] != pixel[2])) {
      throw not_a_mask();
    }
    stored_reals_[i] = pixel[0];
  }
  store_samples(stored_reals_, 1, count, task_.dtype, out);
  load_samples(out, task_.dtype, 1, count, output_reals_);
  for (int64_t i = 0; i < count; ++i) {
    const double label = stored_reals_[i];
    if (output_reals_[i] != label && !std::isnan(output_reals_[i])) {
      throw DataError("the mask has the value ", label, ", which ", task_.dtype,
                      " cannot hold; set 'dtype' to ", stored_.dtype);
    }
  }
}

void PixelWriter::write(int64_t y, int64_t left, int64_t count, const void* pixels) {
  const ImageWindow& window = task_.window;
  const int64_t first = std::max(left, window.left);
  count = std::min(left + count, window.right()) - first;
  if (y < window.top || y >= window.bottom() || count <= 0) {
    return;
  }
  const uint8_t* in = static_cast<const uint8_t*>(pixels) + (first - left) * stored_.pixel_bytes();
  uint8_t* out =
      task_.out + ((y - window.top) * window.width + first - window.left) * task_.pixel_bytes();
  switch (route_) {
    case Route::Copy:
      std::copy_n(in, count * task_.pixel_bytes(), out);
      return;
    case Route::ThroughBytes:
      return write_through_bytes(in, count, out);
    case Route::ThroughReals:
      return write_through_reals(in, count, out);
    case Route::Indices:
      return write_indices(in, count, out);
  }
}

void PixelWriter::write_rows(const ImageWindow& area, const uint8_t* pixels, int64_t stride) {
  for (int64_t y = 0; y < area.height; ++y) {
    write(area.top + y, area.left, area.width, pixels + y * stride);
  }
}

}  // namespace stoker::kernels
