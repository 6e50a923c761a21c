#include "jpeg_misbehaviour.h"

namespace stoker::kernels {
namespace {

#ifdef C_ARITH_CODING_SUPPORTED
constexpr bool kHasArithmetic = true;
#else
constexpr bool kHasArithmetic = false;
#endif

JpegRecipe random_recipe(std::mt19937& random) {
  constexpr J_COLOR_SPACE kColorSpaces[] = {JCS_YCbCr,     JCS_YCbCr, JCS_YCbCr, JCS_YCbCr,
                                            JCS_GRAYSCALE, JCS_RGB,   JCS_CMYK,  JCS_YCCK};
  constexpr std::array<int, 4> kSamplings[] = {
      {0x11, 0x11, 0x11, 0x11}, {0x22, 0x11, 0x11, 0x22}, {0x22, 0x11, 0x11, 0x11},
      {0x21, 0x11, 0x11, 0x21}, {0x12, 0x11, 0x11, 0x12}, {0x41, 0x11, 0x11, 0x11},
      {0x14, 0x11, 0x11, 0x11}, {0x31, 0x11, 0x11, 0x11}, {0x13, 0x11, 0x11, 0x11},
      {0x22, 0x21, 0x12, 0x11}, {0x11, 0x22, 0x11, 0x11}, {0x41, 0x21, 0x11, 0x11},
      {0x14, 0x12, 0x11, 0x12}, {0x21, 0x21, 0x21, 0x21}, {0x32, 0x11, 0x11, 0x11}};
  const auto side = [&] { return between(random, 1, random() % 4 == 0 ? 10 : 100); };
  return {.height = side(),
          .width = side(),
          .color_space = kColorSpaces[random() % std::size(kColorSpaces)],
          .sampling = kSamplings[random() % std::size(kSamplings)],
          .scans = static_cast<Scans>(random() % 4),
          .quality = between(random, 1, 100),
          .restart_interval = random() % 4 == 0 ? between(random, 1, 9) : 0,
          .arithmetic = random() % 10 == 0 && kHasArithmetic};
}

size_t find_marker(const Data& file, uint8_t marker) {
  const std::array<uint8_t, 2> bytes = {0xFF, marker};
  return std::ranges::search(file, bytes).begin() - file.begin();
}

Data with_declared_size(Data file, uint8_t frame_marker, int height, int width) {
  const size_t at = find_marker(file, frame_marker) + 5;
  file[at] = static_cast<uint8_t>(height >> 8);
  file[at + 1] = static_cast<uint8_t>(height);
  file[at + 2] = static_cast<uint8_t>(width >> 8);
  file[at + 3] = static_cast<uint8_t>(width);
  return file;
}

TEST(Jpeg, AnyWindowEqualsThatPartOfTheLibrarysFullDecode) {
  for (unsigned seed = 0; seed < 600; ++seed) {
    std::mt19937 random(seed);
    const JpegRecipe recipe = random_recipe(random);
    const Data file = encode_jpeg(recipe, random);
    const bool gray =
        seed % 5 == 0 && recipe.color_space != JCS_CMYK && recipe.color_space != JCS_YCCK;
    const PixelFormat format = gray ? PixelFormat::Gray : PixelFormat::Rgb;
    const Data whole = reference_decode(file, gray ? JCS_GRAYSCALE : JCS_RGB);
    ASSERT_EQ(decode(file, format), whole) << "seed " << seed;
    for (int i = 0; i < 10; ++i) {
      const ImageWindow window = random_window(random, recipe.height, recipe.width);
      ASSERT_EQ(decode(file, window, format), cropped(whole, recipe.width, gray ? 1 : 3, window))
          << "seed " << seed << ", window " << i;
    }
  }
}

TEST(Jpeg, AnyReducedWindowEqualsThatPartOfTheLibrarysReducedDecode) {
  for (unsigned seed = 0; seed < 900; ++seed) {
    std::mt19937 random(seed);
    const JpegRecipe recipe = random_recipe(random);
    const Data file = encode_jpeg(recipe, random);
    const int reduction = 2 << seed % 3;
    const Data whole = reference_decode(file, JCS_RGB, reduction);
    const int64_t width = reduced_extent(recipe.width, reduction);
    for (int i = 0; i < 6; ++i) {
      const ImageWindow window =
          random_window(random, reduced_extent(recipe.height, reduction), width);
      ASSERT_EQ(decode(file, window, PixelFormat::Rgb, reduction), cropped(whole, width, 3, window))
          << "seed " << seed << ", window " << i;
    }
  }
}

// When libjpeg reduces, it may make one component's blocks larger and still have to upsample them.
TEST(Jpeg, ReducedWindowsAreExactForAllSamplingFactors) {
  constexpr std::array kFactors = {0x11, 0x12, 0x14, 0x21, 0x22, 0x24, 0x41, 0x42, 0x44};
  constexpr int kHeight = 90;
  constexpr int kWidth = 300;
  std::mt19937 random(11);
  for (const int luma : kFactors) {
    for (const int blue : kFactors) {
      // One scan cannot have more than ten blocks in a unit.
      const int blocks = (luma >> 4) * (luma & 15) + (blue >> 4) * (blue & 15) + 1;
      const Data file = encode_jpeg({.height = kHeight,
                                     .width = kWidth,
                                     .sampling = {luma, blue, 0x11},
                                     .scans = blocks > 10 ? Scans::PerComponent : Scans::One},
                                    random);
      for (const int reduction : {1, 2, 4, 8}) {
        const Data whole = reference_decode(file, JCS_RGB, reduction);
        const int64_t width = reduced_extent(kWidth, reduction);
        for (int i = 0; i < 4; ++i) {
          const ImageWindow window =
              random_window(random, reduced_extent(kHeight, reduction), width);
          EXPECT_TRUE(decode(file, window, PixelFormat::Rgb, reduction) ==
                      cropped(whole, width, 3, window))
              << "sampling " << std::hex << luma << " " << blue << ", reduction " << reduction;
        }
      }
    }
  }
}

TEST(Jpeg, EveryEdgeOfASubsampledWindowIsExact) {
  std::mt19937 random(1);
  constexpr int kSide = 35;
  for (const Scans scans : {Scans::One, Scans::Progressive}) {
    const Data file = encode_jpeg({.height = kSide, .width = kSide, .scans = scans}, random);
    const Data whole = reference_decode(file);
    for (int start = 0; start < kSide; ++start) {
      for (int size = 1; start + size <= kSide; ++size) {
        const ImageWindow window{.top = start, .left = start, .height = size, .width = size};
        ASSERT_EQ(decode(file, window), cropped(whole, kSide, 3, window)) << start << "+" << size;
      }
    }
  }
}

TEST(Jpeg, ACutAnywhereIsFoundWhateverTheWindow) {
  std::mt19937 random(2);
  for (const Scans scans : {Scans::One, Scans::PerComponent, Scans::Progressive}) {
    for (const int restart_interval : {0, 1}) {
      const Data file = encode_jpeg(
          {.width = 20, .scans = scans, .quality = 30, .restart_interval = restart_interval},
          random);
      // The last byte of data may be a mere escape for the one before it.
      for (auto end = file.begin() + 2; end < file.end() - 3; ++end) {
        const Data cut(file.begin(), end);
        ASSERT_TRUE(is_refused(cut, "truncated")) << cut.size() << " of " << file.size();
        ASSERT_NE(data_error([&] { decode(cut, ImageWindow{}); }), "");
      }
    }
  }
}

TEST(Jpeg, ADownloadThatEndsInZerosIsTruncated) {
  std::mt19937 random(3);
  Data file = encode_jpeg({.height = 100}, random);
  std::fill(file.begin() + std::ssize(file) / 2, file.end(), 0);
  EXPECT_TRUE(is_refused(file, "truncated"));
}

TEST(Jpeg, TrailingBytesAndAMissingEndMarkerAreHarmless) {
  std::mt19937 random(4);
  const ImageWindow window{.top = 3, .left = 17, .height = 9, .width = 20};
  for (const Scans scans : {Scans::One, Scans::PerComponent, Scans::Progressive}) {
    const Data file = encode_jpeg({.scans = scans}, random);
    const Data expected = cropped(reference_decode(file), 50, 3, window);
    for (const int change : {-2, -1, 1, 1000}) {
      for (const uint8_t fill : Data{0x00, 0x41, 0xFF}) {
        Data changed = file;
        changed.resize(file.size() + change, fill);
        EXPECT_EQ(decode(changed, window), expected) << change;
      }
    }
  }
}

TEST(Jpeg, ArithmeticCodingNeedsItsEndMarker) {
  if (!kHasArithmetic) {
    GTEST_SKIP() << "libjpeg was built without arithmetic coding";
  }
  std::mt19937 random(5);
  Data file = encode_jpeg({.arithmetic = true}, random);
  EXPECT_TRUE(is_refused(with_declared_size(file, 0xC9, 16000, 16000), "too few"));
  file.resize(file.size() - 100);
  EXPECT_TRUE(is_refused(file, "truncated"));
}

TEST(Jpeg, AHoleInTheDataIsFoundWhateverTheWindow) {
  std::mt19937 random(6);
  for (const Scans scans : {Scans::One, Scans::PerComponent, Scans::Progressive}) {
    for (const int luma_sampling : {0x22, 0x41}) {
      Data file = encode_jpeg(
          {.height = 100, .sampling = {luma_sampling, 0x11, 0x11}, .scans = scans}, random);
      file.erase(file.end() - 40, file.end() - 2);
      for (int epoch = 0; epoch < 2; ++epoch) {
        EXPECT_TRUE(is_refused(file, "a scan ends before"));
      }
    }
  }
}

TEST(Jpeg, AbsurdSizesAreRefusedFromTheHeader) {
  std::mt19937 random(7);
  const Data file = encode_jpeg({}, random);
  const auto error = [&](int height, int width) {
    return data_error([&] { read_image_header(with_declared_size(file, 0xC0, height, width)); });
  };
  EXPECT_NE(error(60000, 50000).find("50000 x 60000 pixels, over the limit"), std::string::npos);
  EXPECT_NE(error(1, 65535).find("over the limit"), std::string::npos);
  EXPECT_NE(error(16000, 16000).find("too few"), std::string::npos);
  EXPECT_NE(error(0, 50).find("50 x 0"), std::string::npos);
}

TEST(Jpeg, TheNumberOfScansIsLimited) {
  const auto with_scans = [](size_t count) {
    JpegRecipe recipe{.script = {{3, {0, 1, 2}, 0, 0, 0, 0}}};
    for (int i = 0; recipe.script.size() < count; ++i) {
      recipe.script.push_back({1, {i % 3}, 1 + i / 3, 1 + i / 3, 0, 0});
    }
    std::mt19937 random(8);
    return encode_jpeg(recipe, random);
  };
  EXPECT_EQ(decode(with_scans(100)), reference_decode(with_scans(100)));
  EXPECT_TRUE(is_refused(with_scans(101), "limit of 100 scans"));
}

TEST(Jpeg, UnsupportedKindsAreNamed) {
  std::mt19937 random(9);
  const Data file = encode_jpeg({}, random);
  const auto edited = [&](size_t offset, uint8_t value) {
    Data copy = file;
    copy[find_marker(file, 0xC0) + offset] = value;
    return copy;
  };
  EXPECT_TRUE(is_refused(edited(1, 0xC3), "lossless"));
  EXPECT_TRUE(is_refused(edited(1, 0xC5), "hierarchical"));
  EXPECT_TRUE(is_refused(edited(4, 12), "12-bit"));
}

TEST(Jpeg, DamageGivesLibjpegsPixelsOrADataErrorRepeatablyAndSilently) {
  ::testing::internal::CaptureStderr();
  int refused = 0;
  for (unsigned seed = 0; seed < 1500; ++seed) {
    std::mt19937 random(seed);
    Data file =
        encode_jpeg(seed % 2 == 0 ? random_recipe(random) : baseline_recipe(random), random);
    for (int i = between(random, 1, 4); i > 0; --i) {
      const size_t range = random() % 2 == 0 ? file.size() : std::min<size_t>(file.size(), 220);
      file[random() % range] = static_cast<uint8_t>(random() % 4 == 0 ? 0xFF : random());
    }
    EXPECT_EQ(find_misbehaviour(file), "") << "seed " << seed;
    refused += data_error([&] { decode(file, ImageWindow{}); }).empty() ? 0 : 1;
  }
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
  EXPECT_GT(refused, 300);
  EXPECT_LT(refused, 1200);
}

}  // namespace
}  // namespace stoker::kernels
