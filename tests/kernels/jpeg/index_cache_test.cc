#include <thread>

#include "kernels/codecs/jpeg_misbehaviour.h"

namespace stoker::kernels::jpeg {
namespace {

std::vector<IndexEntry> entries(size_t count, uint32_t position) {
  IndexEntry entry{};
  entry.set_position(position);
  return {count, entry};
}

// Stored indexes are found by it. The value is that of `printf '' | xxh128sum`.
TEST(IndexCache, TheKeyIsXxh3) {
  EXPECT_EQ(FileKey::of({}), (FileKey{.low = 0x6001c324468d497f, .high = 0x99aa06d3014798d8}));
}

TEST(IndexCache, AFullOneKeepsWhatItHas) {
  IndexCache cache;
  cache.set_budget(35'000);
  for (uint32_t i = 0; i < 10; ++i) {
    cache.keep({.low = i}, entries(1000, i));
  }
  for (uint32_t i = 0; i < 10; ++i) {
    const KnownFile known = cache.find({.low = i});
    EXPECT_TRUE(i < 3 ? known && *known == entries(1000, i) : !known) << i;
  }
  EXPECT_GT(cache.used(), 30'000);
  EXPECT_LE(cache.used(), 35'000);
}

TEST(IndexCache, AnIndexInUseOutlivesASmallerBudget) {
  IndexCache cache;
  cache.keep({}, entries(100, 7));
  const KnownFile known = cache.find({});
  cache.set_budget(10);
  EXPECT_EQ(cache.used(), 0);
  EXPECT_EQ(cache.find({}), nullptr);
  EXPECT_EQ(*known, entries(100, 7));
}

TEST(IndexCache, ThreadsThatMeetAFileTogetherKeepItOnce) {
  IndexCache alone;
  IndexCache shared;
  const auto fill = [](IndexCache& cache) {
    for (uint32_t i = 0; i < 500; ++i) {
      cache.keep({.low = i}, entries(3, i));
      EXPECT_EQ(*cache.find({.low = i}), entries(3, i));
    }
  };
  {
    const std::jthread other(fill, std::ref(shared));
    fill(shared);
  }
  fill(alone);
  EXPECT_EQ(shared.used(), alone.used());
}

TEST(IndexCache, DecodingRemembersSoundFilesOnly) {
  std::mt19937 random(1);
  forget_jpeg_files();
  const auto remembered = [](const Data& file) {
    data_error([&] { decode(file, {.height = 1, .width = 1}); });
    return IndexCache::of_process().find(FileKey::of(file));
  };
  Data baseline = encode_jpeg({.height = 40, .width = 130}, random);
  EXPECT_EQ(remembered(baseline)->size(), 3 * 3);
  EXPECT_EQ(remembered(encode_jpeg({.scans = Scans::Progressive}, random))->size(), 0);
  baseline.erase(baseline.end() - 40, baseline.end() - 2);
  EXPECT_EQ(remembered(baseline), nullptr);
}

}  // namespace
}  // namespace stoker::kernels::jpeg
