#include <stoker/core/permutation.h>
#include <stoker/core/random.h>

#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <vector>

namespace stoker {
namespace {

/// Passes unless the counts are over five deviations of chi-square away from equal.
void expect_uniform(const std::map<int64_t, int>& counts, int kinds, int total) {
  ASSERT_EQ(std::ssize(counts), kinds);
  const double expected = static_cast<double>(total) / kinds;
  double chi_square = 0;
  for (const auto& [kind, count] : counts) {
    chi_square += (count - expected) * (count - expected) / expected;
  }
  EXPECT_LT(chi_square, kinds - 1 + 5 * std::sqrt(2.0 * (kinds - 1)));
}

TEST(Philox, MatchesThePublishedVectors) {
  using Block = std::array<uint32_t, 4>;
  EXPECT_EQ(philox({0, 0, 0, 0}, 0), (Block{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  EXPECT_EQ(philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822),
            (Block{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
}

TEST(Rng, IntegersAreUniformAcrossPositions) {
  std::map<int64_t, int> counts;
  for (int position = 0; position < 30000; ++position) {
    ++counts[Rng(1, position).below(12)];
  }
  expect_uniform(counts, 12, 30000);
}

TEST(Rng, NormalValuesFillTheQuantilesEvenly) {
  Rng rng(2, 0);
  std::map<int64_t, int> counts;
  for (int i = 0; i < 50000; ++i) {
    ++counts[static_cast<int64_t>(50 * std::erfc(-rng.normal() / std::sqrt(2.0)))];
  }
  expect_uniform(counts, 100, 50000);
}

TEST(Permutation, IsABijectionAroundPowersOfTwo) {
  for (int64_t power = 2; power <= 1 << 17; power *= 2) {
    for (const int64_t size : {power - 1, power, power + 1}) {
      const Permutation permutation(size, power);
      std::vector<bool> seen(size);
      for (int64_t position = 0; position < size; ++position) {
        ASSERT_FALSE(seen.at(permutation[position])) << size;
        seen[permutation[position]] = true;
      }
    }
  }
}

TEST(Permutation, EveryOrderOfFiveIsEquallyLikely) {
  std::map<int64_t, int> counts;
  for (int key = 0; key < 24000; ++key) {
    const Permutation permutation(5, key);
    int64_t order = 0;
    for (int position = 0; position < 5; ++position) {
      order = order * 5 + permutation[position];
    }
    ++counts[order];
  }
  expect_uniform(counts, 120, 24000);
}

TEST(Permutation, NeighboursLandIndependently) {
  const Permutation permutation(100000, 3);
  std::map<int64_t, int> counts;
  for (int position = 0; position < 100000; position += 2) {
    ++counts[permutation[position] / 10000 * 10 + permutation[position + 1] / 10000];
  }
  expect_uniform(counts, 100, 50000);
}

}  // namespace
}  // namespace stoker
