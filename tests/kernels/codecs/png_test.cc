#include <png.h>
#include <stoker/kernels/codecs/png_chunks.h>
#include <stoker/kernels/codecs/png_inflater.h>
#include <zlib.h>

#include <array>

#include "codec_testing.h"

namespace stoker::kernels {
namespace {

struct PngRecipe {
  int height = 20;
  int width = 30;
  int color_type = PNG_COLOR_TYPE_RGB;
  int bits = 8;
  bool interlaced = false;
  bool transparent_color = false;
};

struct Png {
  Data file;
  Data rgb;
  Data rgba;  // Only if the file is RGBA.
};

png_color palette_color(int index) {
  return {static_cast<png_byte>(index * 7), static_cast<png_byte>(200 - index),
          static_cast<png_byte>(index * index)};
}

// Adds to `png` the 8-bit pixel that the samples at `stored` stand for.
void append_expected(const PngRecipe& recipe, const uint8_t* stored, Png& png) {
  const auto sample = [&](int64_t channel) {
    if (recipe.bits == 16) {
      return stored[2 * channel];
    }
    return static_cast<uint8_t>(stored[channel] * 255 / ((1 << recipe.bits) - 1));
  };
  if (recipe.color_type == PNG_COLOR_TYPE_PALETTE) {
    const png_color color = palette_color(stored[0]);
    png.rgb.insert(png.rgb.end(), {color.red, color.green, color.blue});
    return;
  }
  const bool colored = (recipe.color_type & PNG_COLOR_MASK_COLOR) != 0;
  for (int c = 0; c < 3; ++c) {
    png.rgb.push_back(sample(colored ? c : 0));
  }
  for (int c = 0; c < 4 && recipe.color_type == PNG_COLOR_TYPE_RGBA; ++c) {
    png.rgba.push_back(sample(c));
  }
}

Png encode_png(const PngRecipe& recipe, std::mt19937& random) {
  Png result;
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  const auto write = [](png_structp self, png_bytep bytes, size_t count) {
    Data& file = *static_cast<Data*>(png_get_io_ptr(self));
    file.insert(file.end(), bytes, bytes + count);
  };
  png_set_write_fn(png, &result.file, write, [](png_structp) {});
  png_set_compression_buffer_size(png, 300);  // For several data chunks.
  png_set_IHDR(png, info, recipe.width, recipe.height, recipe.bits, recipe.color_type,
               recipe.interlaced ? PNG_INTERLACE_ADAM7 : PNG_INTERLACE_NONE, 0, 0);
  png_set_gAMA(png, info, 1.0);
  std::array<png_color, 256> palette{};
  for (int i = 0; i < 256; ++i) {
    palette[i] = palette_color(i);
  }
  if (recipe.color_type == PNG_COLOR_TYPE_PALETTE) {
    png_set_PLTE(png, info, palette.data(), 1 << recipe.bits);
  }
  if (recipe.transparent_color && (recipe.color_type & PNG_COLOR_MASK_ALPHA) == 0) {
    png_byte alpha = 0;
    png_color_16 color{};
    png_set_tRNS(png, info, &alpha, 1, &color);
  }
  png_write_info(png, info);
  png_set_packing(png);

  const size_t pixel_bytes = size_t{png_get_channels(png, info)} * (recipe.bits == 16 ? 2 : 1);
  Data samples(pixel_bytes * recipe.width * recipe.height);
  for (uint8_t& sample : samples) {
    sample = static_cast<uint8_t>(random() % (1U << recipe.bits));
  }
  std::vector<png_bytep> rows(recipe.height);
  for (int y = 0; y < recipe.height; ++y) {
    rows[y] = &samples[pixel_bytes * recipe.width * y];
  }
  png_write_image(png, rows.data());
  png_write_end(png, info);
  png_destroy_write_struct(&png, &info);
  for (size_t i = 0; i < samples.size(); i += pixel_bytes) {
    append_expected(recipe, &samples[i], result);
  }
  return result;
}

PngRecipe random_png_recipe(std::mt19937& random) {
  constexpr std::pair<int, int> kKinds[] = {{0, 1}, {0, 2},  {0, 4},  {0, 8}, {0, 16},
                                            {2, 8}, {2, 16}, {3, 1},  {3, 2}, {3, 4},
                                            {3, 8}, {4, 8},  {4, 16}, {6, 8}, {6, 16}};
  const auto [color_type, bits] = kKinds[random() % std::size(kKinds)];
  return {.height = between(random, 1, 24),
          .width = between(random, 1, 24),
          .color_type = color_type,
          .bits = bits,
          .interlaced = random() % 2 == 0,
          .transparent_color = random() % 2 == 0};
}

void put_integer(Data& file, size_t offset, uint64_t value) {
  for (int i = 0; i < 4; ++i) {
    file[offset + i] = static_cast<uint8_t>(value >> (24 - 8 * i));
  }
}

// Makes an edited file look as if an encoder had written it.
void repair_checksums(Data& file) {
  for (size_t at = 8; at + 12 <= file.size();) {
    const uint32_t size = read_unsigned(Bytes(file).subspan(at, 4));
    if (size > file.size() - at - 12) {
      return;
    }
    put_integer(file, at + 8 + size, crc32(0, &file[at + 4], size + 4));
    at += size + 12;
  }
}

TEST(Png, AnyWindowOfAnyKindHasTheEncodedSamples) {
  for (unsigned seed = 0; seed < 500; ++seed) {
    std::mt19937 random(seed);
    const PngRecipe recipe = random_png_recipe(random);
    const Png png = encode_png(recipe, random);
    ASSERT_EQ(decode(png.file), png.rgb) << "seed " << seed;
    for (int i = 0; i < 6; ++i) {
      const ImageWindow window = random_window(random, recipe.height, recipe.width);
      ASSERT_EQ(decode(png.file, window), cropped(png.rgb, recipe.width, 3, window)) << seed;
      if (png.rgba.empty()) {
        continue;
      }
      ASSERT_EQ(decode(png.file, window, PixelFormat::Rgba),
                cropped(png.rgba, recipe.width, 4, window))
          << "seed " << seed;
    }
  }
}

// The decoder hides a faulty inflater, by starting again with libpng's own.
TEST(Png, TheInflaterGivesAFileWithTheSameRowsAndTheirChecksum) {
  std::mt19937 random(4);
  // A stored block holds exactly 255 rows of 256 gray pixels, each with its filter's byte.
  for (const int height : {1, 254, 255, 256, 510, 700}) {
    const Png png =
        encode_png({.height = height, .width = 256, .color_type = PNG_COLOR_TYPE_GRAY}, random);
    const std::vector<Bytes> data = verified_png_data(png.file);
    CpuContext cpu;
    PngInflater inflater(png.file, data, cpu.scratchpad());
    Data file;
    for (Bytes piece = inflater.next(); !piece.empty(); piece = inflater.next()) {
      file.insert(file.end(), piece.begin(), piece.end());
    }
    repair_checksums(file);
    const auto rows_of = [&](const Data& whole) {
      Data stream;
      for (const Bytes chunk : verified_png_data(whole)) {
        stream.insert(stream.end(), chunk.begin(), chunk.end());
      }
      uLongf size = uLongf{257} * height;
      Data rows(size);
      EXPECT_EQ(uncompress(rows.data(), &size, stream.data(), stream.size()), Z_OK) << height;
      return rows;
    };
    EXPECT_EQ(rows_of(file), rows_of(png.file)) << height;
    EXPECT_EQ(decode(png.file), png.rgb) << height;
  }
}

TEST(Png, ACutInThePixelsIsFoundWhateverTheWindowAndALaterOneIsHarmless) {
  std::mt19937 random(1);
  for (const bool interlaced : {false, true}) {
    Png png = encode_png({.interlaced = interlaced}, random);
    const auto end_chunk = png.file.end() - 12;
    for (auto end = png.file.begin() + 4; end < png.file.end(); ++end) {
      const Data cut(png.file.begin(), end);
      if (end < end_chunk) {
        ASSERT_TRUE(is_refused(cut, "truncated")) << cut.size();
      } else {
        ASSERT_EQ(decode(cut), png.rgb) << cut.size();
      }
    }
    png.file.resize(png.file.size() + 100, 'x');
    EXPECT_EQ(decode(png.file), png.rgb);
  }
}

TEST(Png, AChangedByteIsFoundWhateverTheWindow) {
  std::mt19937 random(2);
  Data file = encode_png({}, random).file;
  file[file.size() - 30] ^= 1;
  EXPECT_TRUE(is_refused(file, "IDAT chunk does not match its checksum"));
}

TEST(Png, AbsurdSizesAreRefusedFromTheHeader) {
  std::mt19937 random(3);
  Data file = encode_png({}, random).file;
  const auto error = [&](uint32_t height, uint32_t width) {
    put_integer(file, 16, width);
    put_integer(file, 20, height);
    repair_checksums(file);
    return data_error([&] { read_image_header(file); });
  };
  EXPECT_NE(error(0xFFFFFFFF, 0xFFFFFFFF).find("over the limit"), std::string::npos);
  EXPECT_NE(error(20000, 20000).find("over the limit"), std::string::npos);
  EXPECT_NE(error(1, 1000001).find("over the limit"), std::string::npos);
  EXPECT_NE(error(16000, 16000).find("too few"), std::string::npos);
  EXPECT_NE(error(20, 0).find("0 x 20"), std::string::npos);
}

TEST(Png, DamageGivesPixelsOrADataErrorSilently) {
  ::testing::internal::CaptureStderr();
  int refused = 0;
  for (unsigned seed = 0; seed < 1500; ++seed) {
    std::mt19937 random(seed);
    Data file = encode_png(random_png_recipe(random), random).file;
    file[random() % (seed % 2 == 0 ? file.size() : 64)] = static_cast<uint8_t>(random() % 20);
    repair_checksums(file);
    refused += data_error([&] { decode(file); }).empty() ? 0 : 1;
  }
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
  EXPECT_GT(refused, 300);
}

}  // namespace
}  // namespace stoker::kernels
