#pragma once

#include <stoker/kernels/jpeg/index_cache.h>
#include <stoker/kernels/jpeg/window.h>

#include "jpeg_testing.h"

namespace stoker::kernels {

/// Has the next decode of any file be its first.
inline void forget_jpeg_files() {
  jpeg::IndexCache::of_process().set_budget(0);
  jpeg::IndexCache::of_process().set_budget(jpeg::IndexCache::kDefaultBudget);
}

inline int random_reduction(std::mt19937& random) {
  return 1 << std::max(0, between(random, -3, 3));
}

/// Decodes a window with entries of the index spoiled. Only the sanitizers can object.
inline void decode_with_wrong_index(const jpeg::Scan& scan, std::mt19937& random) {
  static Scratchpad scratch;
  std::vector<jpeg::IndexEntry> index(scan.cell_count());
  build_index(scratch, scan, index);
  for (int i = between(random, 1, std::ssize(index)); i > 0; --i) {
    jpeg::IndexEntry& entry = index[random() % index.size()];
    const std::array<size_t, 3> positions = {random(), random() % (8 * scan.file.size() + 64),
                                             entry.position() + random() % 17 - 8};
    entry.set_position(static_cast<uint32_t>(positions[random() % positions.size()]));
    entry.predictors[random() % 3] = static_cast<int16_t>(random() >> random() % 32);
  }
  const int reduction = random_reduction(random);
  const ImageWindow window = random_window(random, reduced_extent(scan.height, reduction),
                                           reduced_extent(scan.width, reduction));
  Data out(window.height * window.width * 3);
  decode_window(scratch, scan, index, window, PixelFormat::Rgb, out.data(), reduction);
}

/// Says what is wrong with how `file`, which may be any bytes, is decoded, or returns "". Each
/// window, cold or warm, must be libjpeg's, or else all must give the same error.
inline std::string find_misbehaviour(const Data& file) {
  constexpr int64_t kMostPixels = 1 << 18;
  ImageHeader header;
  if (!matches(file, "\xFF\xD8") ||
      !data_error([&] { header = read_image_header(file); }).empty() ||
      header.height() * header.width() > kMostPixels) {
    return "";
  }
  header.orientation = {};
  std::mt19937 random(jpeg::FileKey::of(file).low);
  const std::optional<jpeg::Scan> scan = jpeg::read_scan(file);
  if (scan) {
    decode_with_wrong_index(*scan, random);
  }

  static CpuContext cpu;
  forget_jpeg_files();
  const int reduction = random_reduction(random);
  const int64_t width = reduced_extent(header.width(), reduction);
  const Data whole = reference_decode(file, JCS_RGB, reduction);
  std::optional<std::string> first_error;
  for (int epoch = 0; epoch < 3; ++epoch) {
    const ImageWindow window =
        random_window(random, reduced_extent(header.height(), reduction), width);
    Data out(window.height * window.width * 3);
    const std::string error = data_error([&] {
      decode_image(cpu, {.file = file,
                         .header = header,
                         .window = window,
                         .reduction = reduction,
                         .out = out.data()});
    });
    if (first_error.value_or(error) != error) {
      return concat("the error was \"", *first_error, "\" and then \"", error, '"');
    }
    first_error = error;
    if (error.empty() && (whole.empty() || out != cropped(whole, width, 3, window))) {
      return concat("the pixels are not libjpeg's in epoch ", epoch);
    }
  }
  return "";
}

}  // namespace stoker::kernels
