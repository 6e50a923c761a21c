#pragma once

#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "codec_testing.h"

// After <cstdio>, which it needs but does not include.
#include <jpeglib.h>

namespace stoker::kernels {

enum class Scans : uint8_t { One, PerComponent, Progressive, UnfinishedProgression };

struct JpegRecipe {
  int height = 40;
  int width = 50;
  J_COLOR_SPACE color_space = JCS_YCbCr;
  std::array<int, 4> sampling = {0x22, 0x11, 0x11, 0x22};  // Across and down, in hex digits.
  Scans scans = Scans::One;
  int quality = 90;
  int restart_interval = 0;
  bool arithmetic = false;
  std::vector<jpeg_scan_info> script = {};  // Overrides `scans`.
};

inline std::vector<jpeg_scan_info> scan_script(Scans scans, int components) {
  std::vector<jpeg_scan_info> script;
  for (int c = 0; c < components; ++c) {
    if (scans == Scans::PerComponent) {
      script.push_back({1, {c}, 0, 63, 0, 0});
    }
    if (scans == Scans::UnfinishedProgression) {
      script.push_back({1, {c}, 0, 0, 0, 0});
    }
    if (scans == Scans::UnfinishedProgression && c == 1) {
      script.push_back({1, {c}, 1, 2, 0, 1});
    }
  }
  return script;
}

/// Encodes noise, in which any mistake about a neighbour shows.
inline Data encode_jpeg(const JpegRecipe& recipe, std::mt19937& random) {
  jpeg_compress_struct info{};
  jpeg_error_mgr errors{};
  info.err = jpeg_std_error(&errors);
  jpeg_create_compress(&info);
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&info, &bytes, &size);

  const bool cmyk = recipe.color_space == JCS_CMYK || recipe.color_space == JCS_YCCK;
  info.image_height = recipe.height;
  info.image_width = recipe.width;
  info.input_components = cmyk ? 4 : 3;
  info.in_color_space = cmyk ? JCS_CMYK : JCS_RGB;
  jpeg_set_defaults(&info);
  jpeg_set_colorspace(&info, recipe.color_space);
  jpeg_set_quality(&info, recipe.quality, TRUE);
  for (int c = 0; c < info.num_components; ++c) {
    info.comp_info[c].h_samp_factor = recipe.sampling[c] >> 4;
    info.comp_info[c].v_samp_factor = recipe.sampling[c] & 15;
  }
  info.restart_interval = recipe.restart_interval;
  info.arith_code = recipe.arithmetic ? TRUE : FALSE;
  const auto script =
      recipe.script.empty() ? scan_script(recipe.scans, info.num_components) : recipe.script;
  if (recipe.scans == Scans::Progressive) {
    jpeg_simple_progression(&info);
  }
  if (!script.empty()) {
    info.scan_info = script.data();
    info.num_scans = static_cast<int>(script.size());
  }

  jpeg_start_compress(&info, TRUE);
  Data row(size_t{4} * recipe.width);
  while (info.next_scanline < info.image_height) {
    for (uint8_t& sample : row) {
      sample = static_cast<uint8_t>(random());
    }
    uint8_t* pointer = row.data();
    jpeg_write_scanlines(&info, &pointer, 1);
  }
  jpeg_finish_compress(&info);
  jpeg_destroy_compress(&info);
  Data file(bytes, bytes + size);
  std::free(bytes);
  return file;
}

/// The whole image by libjpeg's defaults, in RGB or grey.
inline Data reference_decode(const Data& file, J_COLOR_SPACE color_space = JCS_RGB) {
  jpeg_decompress_struct info{};
  jpeg_error_mgr errors{};
  info.err = jpeg_std_error(&errors);
  jpeg_create_decompress(&info);
  jpeg_mem_src(&info, file.data(), file.size());
  jpeg_read_header(&info, TRUE);
  if (info.num_components != 4) {
    info.out_color_space = color_space;
  }
  jpeg_start_decompress(&info);
  Data image;
  Data row(static_cast<size_t>(info.output_width) * info.output_components);
  while (info.output_scanline < info.output_height) {
    uint8_t* pointer = row.data();
    jpeg_read_scanlines(&info, &pointer, 1);
    if (info.num_components != 4) {
      image.insert(image.end(), row.begin(), row.end());
    }
    for (size_t i = 0; info.num_components == 4 && i < row.size(); ++i) {
      if (i % 4 != 3) {
        image.push_back(static_cast<uint8_t>(std::lround(row[i] / 255.0 * row[i | 3])));
      }
    }
  }
  jpeg_destroy_decompress(&info);
  return image;
}

}  // namespace stoker::kernels
