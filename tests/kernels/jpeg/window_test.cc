#include "kernels/codecs/jpeg_misbehaviour.h"
#include "support/simd_targets.h"

namespace stoker::kernels::jpeg {
namespace {

// Goes straight to the seekable decoder, so that libjpeg cannot stand in for it unnoticed.
class IndexedFile {
 public:
  explicit IndexedFile(Data file) : file_(std::move(file)), scan_(read_scan(file_)) {
    if (scan_) {
      index_.resize(scan_->cell_count());
      if (!build_index(scratch_, *scan_, index_)) {
        scan_.reset();
      }
    }
  }

  const Data& file() const { return file_; }

  // Empty if it declines.
  Data decode(const ImageWindow& window, PixelFormat format = PixelFormat::Rgb, int reduction = 1) {
    const size_t size = window.height * window.width * channel_count(format);
    Data out(size + 256, 0xA5);
    if (!scan_ || !decode_window(scratch_, *scan_, index_, window, format, out.data(), reduction)) {
      return {};
    }
    EXPECT_EQ(std::count(out.begin() + static_cast<ptrdiff_t>(size), out.end(), 0xA5), 256);
    out.resize(size);
    return out;
  }

 private:
  Scratchpad scratch_;
  Data file_;
  std::optional<Scan> scan_;
  std::vector<IndexEntry> index_;
};

void expect_windows_match(const JpegRecipe& recipe, std::mt19937& random, int count,
                          int reduction = 1) {
  constexpr std::array<std::pair<PixelFormat, J_COLOR_SPACE>, 4> kFormats = {
      {{PixelFormat::Rgb, JCS_RGB},
       {PixelFormat::Rgb, JCS_RGB},
       {PixelFormat::Bgr, JCS_EXT_BGR},
       {PixelFormat::Gray, JCS_GRAYSCALE}}};
  const auto [format, color_space] = kFormats[random() % kFormats.size()];
  const Data file = encode_jpeg(recipe, random);
  const Data whole = reference_decode(file, color_space, reduction);
  const int64_t height = reduced_extent(recipe.height, reduction);
  const int64_t width = reduced_extent(recipe.width, reduction);
  testing::for_each_simd_target([&] {
    IndexedFile indexed(file);
    ASSERT_TRUE(indexed.decode({.height = height, .width = width}, format, reduction) == whole);
    for (int i = 0; i < count; ++i) {
      const ImageWindow window = random_window(random, height, width);
      ASSERT_TRUE(indexed.decode(window, format, reduction) ==
                  cropped(whole, width, channel_count(format), window));
    }
  });
}

TEST(SeekableJpeg, AnyWindowEqualsLibjpegsOnEveryTarget) {
  for (unsigned seed = 0; seed < 400 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    JpegRecipe recipe = baseline_recipe(random);
    recipe.quality = static_cast<int>(seed % 100) + 1;
    expect_windows_match(recipe, random, 4);
  }
}

TEST(SeekableJpeg, AnyReducedWindowEqualsLibjpegsOnEveryTarget) {
  for (unsigned seed = 0; seed < 240 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    JpegRecipe recipe = baseline_recipe(random);
    recipe.width = std::max(recipe.width, 17);
    expect_windows_match(recipe, random, 4, 2 << seed % 3);
  }
}

TEST(SeekableJpeg, TheSmallestImagesAreExact) {
  std::mt19937 random(1);
  for (const int luma_sampling : {0x11, 0x21, 0x22}) {
    for (const int height : {1, 2, 3, 8, 9, 16, 17}) {
      for (int width = luma_sampling == 0x11 ? 1 : 5; width < 10; ++width) {
        expect_windows_match(
            {.height = height, .width = width, .sampling = {luma_sampling, 0x11, 0x11}}, random, 1);
      }
    }
  }
}

TEST(SeekableJpeg, StripsJoinWithoutASeam) {
  std::mt19937 random(2);
  for (const int luma_sampling : {0x11, 0x21, 0x22}) {
    // The second is so wide that a strip is one row of units.
    for (const auto& [height, width] : {std::pair{421, 700}, std::pair{35, 9001}}) {
      expect_windows_match(
          {.height = height, .width = width, .sampling = {luma_sampling, 0x11, 0x11}, .noise = 30},
          random, 2);
    }
    expect_windows_match(
        {.height = 150, .width = 4001, .sampling = {luma_sampling, 0x11, 0x11}, .noise = 30},
        random, 1, 2);
  }
}

TEST(SeekableJpeg, StudioRangeIsMadeFromRgb) {
  std::mt19937 random(3);
  for (const J_COLOR_SPACE color_space : {JCS_YCbCr, JCS_GRAYSCALE}) {
    IndexedFile indexed(encode_jpeg({.color_space = color_space}, random));
    const Data rgb = reference_decode(indexed.file());
    Data expected(rgb.size());
    convert_pixels(rgb.data(), PixelFormat::Rgb, expected.data(), PixelFormat::YCbCr, 2000);
    EXPECT_EQ(indexed.decode({.height = 40, .width = 50}, PixelFormat::YCbCr), expected);
  }
}

TEST(SeekableJpeg, BlocksThatWouldOverflowAreLeftToLibjpeg) {
  std::mt19937 random(4);
  Data file = encode_jpeg({.quality = 100}, random);
  const auto quantizers = std::ranges::search(file, Data{0xFF, 0xDB}).begin() + 5;
  std::fill_n(quantizers, 64, 99);
  const ImageWindow window{.height = 40, .width = 50};
  testing::for_each_simd_target([&] { EXPECT_EQ(IndexedFile(file).decode(window), Data()); });
  EXPECT_EQ(decode(file, window), reference_decode(file));
}

TEST(SeekableJpeg, AWrongIndexStaysInBoundsAndLeavesNoTrace) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    const Data file = encode_jpeg(baseline_recipe(random), random);
    const std::optional<Scan> scan = read_scan(file);
    if (!scan) {
      FAIL() << "seed " << seed;
    }
    testing::for_each_simd_target([&] { decode_with_wrong_index(*scan, random); });
    ASSERT_EQ(decode(file), reference_decode(file));
  }
}

}  // namespace
}  // namespace stoker::kernels::jpeg
