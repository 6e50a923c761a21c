#include <stoker/kernels/colour/colour_matrix.h>
#include <stoker/kernels/colour/pixel_runs.h>

#include <stoker/core/random.h>

#include <support/simd_targets.h>

#include <vector>

namespace stoker::kernels {
namespace {

// Halves give ties, and the others saturate at both ends.
constexpr ColourMatrix kTestMatrix{{{{0.5, 0.5, 0}, {-1, 2.3, 0.1}, {0.2, -0.7, 1}}}, {0, -9, 0.3}};

void check_matrix(DType in_dtype, int in_channels, DType out_dtype, int out_channels,
                  int64_t pixels) {
  CpuContext cpu;
  Rng rng(1, pixels);
  // Of exact sizes, so that a sanitizer sees any access beyond them.
  std::vector<std::byte> in_bytes(pixels * in_channels * size_of(in_dtype));
  std::vector<std::byte> out_bytes(pixels * out_channels * size_of(out_dtype));
  const TensorView in{in_bytes.data(), in_dtype, {pixels, in_channels}};
  const TensorView out{out_bytes.data(), out_dtype, {pixels, out_channels}};
  constexpr std::array kHard = {NAN, INFINITY, -INFINITY, 1e20F, 0.99999994F};
  for (int64_t i = 0; i < in.size(); ++i) {
    in.set(i, rng.below(9) == 0 ? kHard[rng.below(5)] : static_cast<float>(rng.below(256)));
  }
  run(cpu, ColourMatrixTask{in, out, kTestMatrix});

  const TensorView expected = cpu.scratchpad().tensor(out_dtype, {});
  for (int64_t i = 0; i < out.size(); ++i) {
    float sum = 0;
    for (int c = 0; c < in_channels; ++c) {
      sum += in.get<float>(i / out_channels * in_channels + c) *
             kTestMatrix.weights[i % out_channels][c];
    }
    expected.set(0, sum + kTestMatrix.offsets[i % out_channels]);
    const auto wanted = expected.get<float>(0);
    const auto found = out.get<float>(i);
    ASSERT_TRUE(found == wanted || (std::isnan(found) && std::isnan(wanted)))
        << "element " << i << " of " << out.size() << " is " << found << ", not " << wanted;
  }
}

TEST(ColourMatrix, RoundsAsScalarCodeDoesOnEveryTarget) {
  testing::for_each_simd_target([] {
    for (const DType in : {DType::UInt8, DType::Float32, DType::Int16}) {
      for (const DType out : {DType::UInt8, DType::Float32, DType::Float16}) {
        for (const int pair : {11, 13, 31, 33}) {
          SCOPED_TRACE(concat(in, " to ", out, ", channels ", pair));
          for (const int64_t pixels : {0, 1, 5, 8, 11, 16, 17, 21, 22, 37, 38, 1100}) {
            check_matrix(in, pair / 10, out, pair % 10, pixels);
          }
        }
      }
    }
  });
}

TEST(ColourChannels, AreReversedOrRepeatedOnEveryTarget) {
  testing::for_each_simd_target([] {
    Rng rng(3, 0);
    for (const int64_t pixels : {0, 1, 15, 16, 17, 63, 64, 65, 201}) {
      std::vector<uint8_t> gray(pixels);
      std::vector<uint8_t> rgb(pixels * 3);
      std::ranges::generate(gray, [&] { return static_cast<uint8_t>(rng.next_u32()); });
      std::ranges::generate(rgb, [&] { return static_cast<uint8_t>(rng.next_u32()); });
      std::vector<uint8_t> repeated;
      std::vector<uint8_t> reversed;
      for (int64_t x = 0; x < pixels; ++x) {
        repeated.insert(repeated.end(), 3, gray[x]);
        reversed.insert(reversed.end(), {rgb[3 * x + 2], rgb[3 * x + 1], rgb[3 * x]});
      }
      std::vector<uint8_t> out(rgb.size());
      rearrange_channels(gray.data(), 1, out.data(), pixels);
      EXPECT_EQ(out, repeated);
      rearrange_channels(rgb.data(), 3, out.data(), pixels);
      EXPECT_EQ(out, reversed);
    }
  });
}

TEST(ColourTables, AreLookedUpOnEveryTarget) {
  testing::for_each_simd_target([] {
    Rng rng(2, 0);
    const auto any_byte = [&] { return static_cast<uint8_t>(rng.next_u32()); };
    for (const size_t channels : {1, 2, 3, 4}) {
      constexpr int64_t kPixels = 3001;
      std::vector<ByteTable> tables(channels);
      for (ByteTable& table : tables) {
        std::ranges::generate(table, any_byte);
      }
      std::vector<uint8_t> in(kPixels * channels);
      std::vector<uint8_t> out(in.size());
      std::ranges::generate(in, any_byte);
      look_up_channels(in.data(), out.data(), kPixels, tables);
      for (size_t i = 0; i < in.size(); ++i) {
        ASSERT_EQ(out[i], tables[i % channels][in[i]]) << i << " with " << channels << " channels";
      }
    }
  });
}

}  // namespace
}  // namespace stoker::kernels
