#include <stoker/kernels/noise/distributions.h>
#include <stoker/kernels/noise/noise.h>

#include <stoker/core/random.h>

#include <support/simd_targets.h>

namespace stoker::kernels::noise {
namespace {

constexpr uint64_t kNoiseKey = 0xFEDCBA9876543210;

std::array<uint32_t, 4> block_of(int index, Stream stream) {
  const auto block =
      static_cast<uint32_t>(index / kTileElements * kTileBlocks + index % kTileBlocks);
  return philox({block, 0, static_cast<uint32_t>(stream), 0}, kNoiseKey);
}

int word_of(int index) { return index % kTileElements / kTileBlocks; }

float normal_of(int index) {
  const std::array words = block_of(index, Stream::Normal);
  const NormalPair pair = normal_pair(words[word_of(index) & 2], words[word_of(index) | 1]);
  return word_of(index) % 2 == 0 ? pair.first : pair.second;
}

TEST(Noise, HasTheBitsOfScalarCodeOnEveryTarget) {
  testing::for_each_simd_target([] {
    CpuContext cpu;
    for (const int size : {1, 17, 257, 600, 2500}) {
      const TensorView in = cpu.scratchpad().tensor(DType::Float32, {size});
      const TensorView gaussian = cpu.scratchpad().tensor(DType::Float32, {size});
      const TensorView shot = cpu.scratchpad().tensor(DType::Float32, {size});
      for (int i = 0; i < size; ++i) {
        in.set(i, i % 50 - 3);
      }
      run(cpu, GaussianNoiseTask{in, gaussian, kNoiseKey, 1, 3});
      run(cpu, ShotNoiseTask{in, shot, kNoiseKey, 2});
      for (int i = 0; i < size; ++i) {
        const auto value = in.get<float>(i);
        const uint32_t word = block_of(i, Stream::Uniform)[word_of(i)];
        ASSERT_EQ(gaussian.get<float>(i), value + (1 + 3 * normal_of(i))) << i;
        ASSERT_EQ(shot.get<float>(i), 2 * poisson(value / 2, word, normal_of(i))) << i;
      }
    }
  });
}

TEST(Noise, NormalPairsLieOnTheRightCircle) {
  Rng rng(1, 0);
  for (int i = 0; i < 2000; ++i) {
    const uint32_t word = i == 0 ? UINT32_MAX : rng.next_u32() >> (i % 32);
    const NormalPair pair = normal_pair(word, rng.next_u32());
    const double radius = std::sqrt(-2 * std::log(double{uniform(word)}));
    ASSERT_NEAR(std::hypot(pair.first, pair.second), radius, 1e-6 * radius) << word;
  }
}

TEST(Noise, PoissonQuantilesAreWithinTheStatedError) {
  constexpr double kError = 5e-5;
  for (const float rate : {0.001F, 0.7F, 9.99F, 10.0F, 14.5F, 300.0F}) {
    for (double normal = -5; normal < 5; normal += 0.001) {  // NOLINT(bugprone-float-loop-counter)
      const double quantile = std::erfc(-normal / std::numbers::sqrt2) / 2;
      const auto count = static_cast<int>(
          poisson(rate, static_cast<uint32_t>(quantile * 0x1p32), static_cast<float>(normal)));
      double below = 0;
      double term = std::exp(-double{rate});
      for (int k = 1; k <= count; ++k) {
        below += term;
        term *= double{rate} / k;
      }
      ASSERT_GE(quantile, below - kError) << count << " at the rate " << rate;
      ASSERT_LE(quantile, below + term + kError) << count << " at the rate " << rate;
    }
  }
}

TEST(Noise, TheLargestWordIsNoOutlier) {
  EXPECT_EQ(poisson(0, UINT32_MAX, 0), 0);
  EXPECT_LE(poisson(0.1F, UINT32_MAX, 0), 6);
}

}  // namespace
}  // namespace stoker::kernels::noise
