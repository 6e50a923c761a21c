#include <stoker/core/random.h>
#include <stoker/kernels/masks/changes.h>

#include <cstring>

#include "support/simd_targets.h"

namespace stoker::kernels {
namespace {

TEST(FindChanges, FindsEachElementThatDiffersFromTheOneBefore) {
  testing::for_each_simd_target([] {
    for (const int64_t size : {1, 2, 4, 8}) {
      for (int32_t last = 3; last < 300; last += 11) {
        Rng rng(size, last);
        std::vector<std::byte> bytes(last * size);
        const uint64_t rarity = last % 2 == 0 ? 1 : 40;
        for (std::byte& byte : bytes) {
          byte = static_cast<std::byte>(rng.below(rarity) == 0 ? rng.below(256) : 0);
        }
        const int32_t first = 1 + last % 3;
        std::vector<int32_t> expected;
        for (int32_t index = first; index < last; ++index) {
          if (std::memcmp(&bytes[index * size], &bytes[(index - 1) * size], size) != 0) {
            expected.push_back(index);
          }
        }
        std::vector<int32_t> found(last - first + 1);
        found.resize(find_changes(bytes.data(), size, first, last, found.data()));
        ASSERT_EQ(found, expected) << size << " bytes, up to " << last;
      }
    }
  });
}

}  // namespace
}  // namespace stoker::kernels
