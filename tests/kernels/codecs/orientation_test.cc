#include <stoker/kernels/codecs/orientation.h>

#include <array>

#include "codec_testing.h"

namespace stoker::kernels {
namespace {

// A directory of two entries, the second being the orientation.
Data exif_with(uint8_t tag, bool big_endian) {
  if (big_endian) {
    return {'M', 'M', 0, 42, 0, 0, 0,    8, 0, 2, 1, 0, 0, 3, 0,   0, 0,
            1,   0,   5, 0,  0, 1, 0x12, 0, 3, 0, 0, 0, 1, 0, tag, 0, 0};
  }
  return {'I', 'I', 42, 0, 8, 0,    0, 0, 2, 0, 0, 1, 3, 0,   1, 0, 0,
          0,   5,   0,  0, 0, 0x12, 1, 3, 0, 1, 0, 0, 0, tag, 0, 0, 0};
}

TEST(Orientation, EachTagTurnsTheImageAsTheStandardDrawsIt) {
  const Data stored = {1, 2, 3, 4, 5, 6};  // Two rows of three.
  const Data upright[] = {{1, 2, 3, 4, 5, 6}, {3, 2, 1, 6, 5, 4}, {6, 5, 4, 3, 2, 1},
                          {4, 5, 6, 1, 2, 3}, {1, 4, 2, 5, 3, 6}, {4, 1, 5, 2, 6, 3},
                          {6, 3, 5, 2, 4, 1}, {3, 6, 2, 5, 1, 4}};
  for (uint8_t tag = 1; tag <= 8; ++tag) {
    for (const bool big_endian : {false, true}) {
      Data out(6);
      orient(read_exif_orientation(exif_with(tag, big_endian)), stored.data(), 2, 3, 1, out.data());
      EXPECT_EQ(out, upright[tag - 1]) << int{tag};
    }
  }
}

TEST(Orientation, TurningAStoredWindowGivesTheUprightWindow) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 96; ++trial) {
    const Orientation orientation =
        read_exif_orientation(exif_with(static_cast<uint8_t>(1 + trial % 8), true));
    const int channels = std::array{1, 3, 4}[trial % 3];
    const int64_t height = between(random, 1, 300);
    const int64_t width = between(random, 1, 20);
    Data stored(height * width * channels);
    for (uint8_t& sample : stored) {
      sample = static_cast<uint8_t>(random());
    }
    Data whole(stored.size());
    orient(orientation, stored.data(), height, width, channels, whole.data());

    const int64_t upright_width = orientation.transpose ? height : width;
    const ImageWindow upright =
        random_window(random, height * width / upright_width, upright_width);
    const ImageWindow window = stored_window(orientation, height, width, upright);
    const Data part = cropped(stored, width, channels, window);
    Data out(part.size());
    orient(orientation, part.data(), window.height, window.width, channels, out.data());
    ASSERT_EQ(out, cropped(whole, upright_width, channels, upright)) << trial;
  }
}

TEST(Orientation, DamagedExifMeansUpright) {
  EXPECT_EQ(read_exif_orientation(exif_with(0, true)), Orientation{});
  EXPECT_EQ(read_exif_orientation(exif_with(9, true)), Orientation{});
  Data exif = exif_with(6, true);
  for (auto end = exif.begin(); end < exif.end() - 2; ++end) {
    EXPECT_EQ(read_exif_orientation(Data(exif.begin(), end)), Orientation{});
  }
  std::fill_n(exif.begin() + 4, 4, 0xFF);
  EXPECT_EQ(read_exif_orientation(exif), Orientation{});
}

}  // namespace
}  // namespace stoker::kernels
