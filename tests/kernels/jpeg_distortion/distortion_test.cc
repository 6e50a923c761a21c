#include <stoker/kernels/jpeg_distortion/distortion.h>
#include <stoker/kernels/jpeg_distortion/encoding.h>

#include <stoker/core/random.h>

#include <support/simd_targets.h>

#include <vector>

namespace stoker::kernels {
namespace {

// The Python tests compare one target with libjpeg.
TEST(JpegDistortion, IsTheSameOnEveryTarget) {
  CpuContext cpu;
  Rng rng(1, 0);
  for (const int width : {1, 4, 5, 16, 63, 64, 131}) {
    const auto height = static_cast<int>(1 + rng.below(40));
    std::vector<uint8_t> in(3 * height * width);
    // Black and white give the largest coefficients.
    std::ranges::generate(in, [&] { return width % 2 == 0 ? 255 * rng.below(2) : rng.below(256); });
    for (const int quality : {1, 60, 100}) {
      std::vector<uint8_t> first;
      testing::for_each_simd_target([&] {
        std::vector<uint8_t> out(in.size());
        run(cpu, JpegDistortionTask{in.data(), out.data(), height, width, quality});
        first = first.empty() ? out : first;
        EXPECT_EQ(out, first) << height << " by " << width << " at " << quality;
      });
    }
  }
}

TEST(JpegDistortion, QuantizesAsIntegerDivisionDoes) {
  for (int step = 1; step < 256; ++step) {
    const float factor = jpeg::quantizing_factor(static_cast<uint8_t>(step));
    for (int tie = 4 * step; tie < 1 << 14; tie += 8 * step) {
      const int above = tie / (8 * step) + 1;
      ASSERT_EQ(jpeg::quantize(tie, factor), above);
      ASSERT_EQ(jpeg::quantize(-tie, factor), -above);
      ASSERT_EQ(jpeg::quantize(tie - 1, factor), above - 1);
    }
  }
}

}  // namespace
}  // namespace stoker::kernels
