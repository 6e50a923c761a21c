#pragma once

#include <array>
#include <cmath>
#include <csetjmp>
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
  int noise = 255;                          // Less leaves a gradient, whose blocks are sparse.
  bool fits_codes = false;                  // To the image, with a table for each component.
  bool wide_quantizers = false;             // Low qualities then need 16 bits.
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
  errors.output_message = [](j_common_ptr) {};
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
  jpeg_set_quality(&info, recipe.quality, recipe.wide_quantizers ? FALSE : TRUE);
  for (int c = 0; c < info.num_components; ++c) {
    info.comp_info[c].h_samp_factor = recipe.sampling[c] >> 4;
    info.comp_info[c].v_samp_factor = recipe.sampling[c] & 15;
  }
  if (recipe.fits_codes) {
    info.optimize_coding = TRUE;
    info.comp_info[info.num_components - 1].dc_tbl_no = 2;
    info.comp_info[info.num_components - 1].ac_tbl_no = 3;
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
    for (size_t i = 0; i < row.size(); ++i) {
      const size_t gradient = (i / 3 * (i % 3) + info.next_scanline) % 256;
      const size_t noise = random() % 256;
      row[i] = static_cast<uint8_t>((gradient * (255 - recipe.noise) + noise * recipe.noise) / 255);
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

/// A file of any kind that the seekable decoder takes.
inline JpegRecipe baseline_recipe(std::mt19937& random) {
  constexpr std::array kLumaSamplings = {0x11, 0x21, 0x22};
  constexpr std::array kNoises = {0, 4, 40, 255};
  const int luma_sampling = kLumaSamplings[random() % kLumaSamplings.size()];
  const auto side = [&](int least, int most) {
    return between(random, least, random() % 4 == 0 ? 18 : most);
  };
  return {.height = side(1, 70),
          .width = side(luma_sampling == 0x11 ? 1 : 5, 210),
          .color_space = random() % 6 == 0 ? JCS_GRAYSCALE : JCS_YCbCr,
          .sampling = {luma_sampling, 0x11, 0x11},
          .quality = between(random, 1, 100),
          .restart_interval = random() % 3 == 0 ? between(random, 1, 30) : 0,
          .noise = kNoises[random() % kNoises.size()],
          .fits_codes = random() % 2 == 0,
          .wide_quantizers = random() % 4 == 0};
}

/// Appends the image's rows. It holds no object that an error's jump would have to destroy.
inline void read_rows(jpeg_decompress_struct& info, J_COLOR_SPACE color_space, Data& row,
                      Data& image) {
  if (info.num_components != 4) {
    info.out_color_space = color_space;
  }
  jpeg_start_decompress(&info);
  row.resize(static_cast<size_t>(info.output_width) * info.output_components);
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
}

/// The whole image by libjpeg's defaults, in RGB or grey. Empty if libjpeg fails.
inline Data reference_decode(const Data& file, J_COLOR_SPACE color_space = JCS_RGB,
                             int reduction = 1) {
  static thread_local std::jmp_buf on_error;
  jpeg_decompress_struct info{};
  jpeg_error_mgr errors{};
  info.err = jpeg_std_error(&errors);
  errors.error_exit = [](j_common_ptr) { std::longjmp(on_error, 1); };
  errors.output_message = [](j_common_ptr) {};
  jpeg_create_decompress(&info);
  Data row;
  Data image;
  if (setjmp(on_error) == 0) {
    jpeg_mem_src(&info, file.data(), file.size());
    jpeg_read_header(&info, TRUE);
    info.scale_denom = reduction;
    read_rows(info, color_space, row, image);
  } else {
    image.clear();
  }
  jpeg_destroy_decompress(&info);
  return image;
}

}  // namespace stoker::kernels
