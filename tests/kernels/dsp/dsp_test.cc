#include <stoker/kernels/dsp/decibels.h>
#include <stoker/kernels/dsp/preemphasis.h>
#include <stoker/kernels/dsp/project.h>
#include <stoker/kernels/dsp/silence.h>
#include <stoker/kernels/dsp/spectrum.h>

#include <random>

#include "support/simd_targets.h"

namespace stoker::kernels::dsp {
namespace {

/// Noise from -1 to 1, in an allocation of exactly its size.
struct Floats {
  explicit Floats(const Shape& extents) : shape(extents), values(extents.volume()) {
    std::minstd_rand engine(1);
    for (float& value : values) {
      value = static_cast<float>(engine() % 2001) / 1000 - 1;
    }
  }

  TensorView view() { return {reinterpret_cast<std::byte*>(values.data()), DType::Float32, shape}; }

  Shape shape;
  std::vector<float> values;
};

TEST(Dsp, SpectrogramIsTheFourierSum) {
  if (!has_kiss_fft()) {
    GTEST_SKIP() << "Stoker was built without KISS FFT";
  }
  // Factored and not, halved and not, in full tiles, in part of one and singly.
  const std::pair<int64_t, int64_t> lengths_and_frames[] = {
      {1, 3}, {2, 3}, {60, 50}, {63, 17}, {34, 17}, {19, 2}, {1280, 2}, {1031, 1}};
  for (const auto& [nfft, frames] : lengths_and_frames) {
    const Floats clip({frames * 7});
    const Floats window({std::min<int64_t>(nfft, 57)});
    const Framing framing{-9, 7, true};
    const Spectrum spectrum{nfft, true};
    std::vector<std::complex<double>> sums(frames * spectrum.bins());
    for (int64_t index = 0; index < std::ssize(sums); ++index) {
      const int64_t start = framing.start + index / spectrum.bins() * framing.step;
      for (int64_t at = 0; at < std::ssize(window.values); ++at) {
        const double element = framing.element(clip.values.data(), frames * 7, start + at);
        sums[index] += element * window.values[at] * unit_root(index % spectrum.bins() * at, nfft);
      }
    }
    testing::for_each_simd_target([&] {
      CpuContext cpu;
      Floats by_time({frames, spectrum.bins()});
      Floats by_bin({spectrum.bins(), frames});
      run(cpu, {clip.values, framing, window.values, spectrum, true, by_time.view()});
      run(cpu, {clip.values, framing, window.values, spectrum, false, by_bin.view()});
      for (int64_t index = 0; index < std::ssize(sums); ++index) {
        ASSERT_NEAR(by_time.values[index], std::abs(sums[index]), 1e-5) << nfft << ' ' << index;
        ASSERT_EQ(by_time.values[index],
                  by_bin.values[index % spectrum.bins() * frames + index / spectrum.bins()]);
      }
    });
  }
}

TEST(Dsp, ProjectionIsTheMatrixProduct) {
  const Basis basis = MelFilters{8000, 0, 8000, MelScale::Htk, false};
  const BandedMatrix matrix({basis, 6, 21});
  testing::for_each_simd_target([&] {
    CpuContext cpu;
    for (const int64_t inner : {1, 3, 85}) {
      Floats in({19, 21, inner});
      Floats out({19, 6, inner});
      run(cpu, ProjectTask{in.view(), 1, basis, out.view()});
      for (int64_t index = 0; index < std::ssize(out.values); ++index) {
        const BandedMatrix::Band band = matrix.bands[index / inner % 6];
        const int64_t first = (index / inner / 6 * 21 + band.first_column) * inner + index % inner;
        double sum = 0;
        for (int64_t column = 0; column < band.count; ++column) {
          sum += in.values[first + column * inner] * matrix.weights[band.first_weight + column];
        }
        ASSERT_NEAR(out.values[index], sum, 2e-6);
      }
    }
  });
}

TEST(Dsp, LoopsOverElements) {
  testing::for_each_simd_target([] {
    CpuContext cpu;
    Floats in({205});
    Floats out({205});
    run(cpu, PreemphasisTask{in.view(), 0.5F, -1, out.view()});
    for (size_t index = 1; index < in.values.size(); ++index) {
      ASSERT_EQ(out.values[index], in.values[index] - 0.5F * in.values[index - 1]);
    }

    in.values[70] = in.values[150] = 100;
    int32_t begin = 0;
    int32_t length = 0;
    run(cpu, LoudRegionTask{in.view(), 10, 0.5, 0, &begin, &length});
    EXPECT_EQ(std::pair(begin, length), std::pair(61, 99));

    in.values[3] = NAN;
    run(cpu, DecibelsTask{in.values, {10, -30}, 0, out.values.data()});
    for (size_t index = 0; index < in.values.size(); ++index) {
      ASSERT_NEAR(out.values[index], 10 * std::log10(std::fmax(in.values[index] / 100, 1e-3)),
                  1e-5);
    }
  });
}

}  // namespace
}  // namespace stoker::kernels::dsp
