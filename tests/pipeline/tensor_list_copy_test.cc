#include <stoker/pipeline/tensor_list_copy.h>

#include <cstring>
#include <numeric>

#include "support/errors.h"

namespace stoker::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

/// Each element holds its own index.
Tensor counting(int64_t count) {
  Tensor whole = Tensor::allocate(DType::Int16, {count});
  const std::span<int16_t> values = whole.mutable_view().values<int16_t>();
  std::iota(values.begin(), values.end(), 0);
  return whole;
}

Tensor part(const Tensor& whole, int64_t start, int64_t count) {
  return whole.alias(2 * start, DType::Int16, {count}, {});
}

TensorList contiguous(const std::vector<Shape>& shapes) {
  return TensorList::allocate(DType::Int16, shapes);
}

/// Copies, checks the result, and returns the number of elements in each transfer.
std::vector<int64_t> transfers(const TensorList& from, const TensorList& to) {
  std::vector<int64_t> counts;
  copy_samples(from, to, [&](std::byte* out, const std::byte* in, int64_t bytes) {
    std::memcpy(out, in, bytes);
    counts.push_back(bytes / 2);
  });
  for (int index = 0; index < from.size(); ++index) {
    EXPECT_TRUE(std::ranges::equal(from[index].values<int16_t>(), to[index].values<int16_t>()));
  }
  return counts;
}

TEST(CopySamples, MergesRunsThatAreContiguousOnBothSides) {
  const Tensor in = counting(20);
  const Tensor out = counting(40);
  const TensorList packed({part(in, 0, 1), part(in, 1, 2), part(in, 3, 3), part(in, 6, 4)});
  const TensorList gapped({part(in, 0, 1), part(in, 1, 2), part(in, 4, 3), part(in, 7, 4)});
  const TensorList backwards({part(in, 9, 1), part(in, 7, 2), part(in, 4, 3), part(in, 0, 4)});
  const TensorList split({part(out, 20, 1), part(out, 21, 2), part(out, 23, 3), part(out, 30, 4)});
  EXPECT_THAT(transfers(packed, contiguous({{1}, {2}, {3}, {4}})), ElementsAre(10));
  EXPECT_THAT(transfers(gapped, contiguous({{1}, {2}, {3}, {4}})), ElementsAre(3, 7));
  EXPECT_THAT(transfers(packed, split), ElementsAre(6, 4));
  EXPECT_THAT(transfers(gapped, split), ElementsAre(3, 3, 4));
  EXPECT_THAT(transfers(backwards, split), ElementsAre(1, 2, 3, 4));
}

TEST(CopySamples, EmptySamplesNeitherMakeNorEndARun) {
  const Tensor in = counting(9);
  const Tensor empty = counting(0);
  const TensorList mixed({empty, part(in, 1, 2), empty, part(in, 3, 3), empty});
  EXPECT_THAT(transfers(mixed, contiguous({{0}, {2}, {0}, {3}, {0}})), ElementsAre(5));
  EXPECT_THAT(transfers(TensorList({empty}), contiguous({{0}})), IsEmpty());
}

TEST(CopySamples, KeepsAllocationsThatTouchApart) {
  const Tensor memory = counting(5);
  const auto own = [&](int64_t start, int64_t count) {
    return Tensor(Buffer(memory.memory().get() + 2 * start, [](std::byte*) {}), DType::Int16,
                  {count});
  };
  const TensorList touching({own(0, 2), own(2, 3)});
  const TensorList packed = contiguous({{2}, {3}});
  EXPECT_THAT(transfers(touching, packed), ElementsAre(2, 3));
  EXPECT_THAT(transfers(packed, touching), ElementsAre(2, 3));
}

TEST(CopySamples, RefusesAMismatchBeforeAnyTransfer) {
  const TensorList from({counting(2), counting(3)});
  const auto copy_to = [&](const TensorList& to) {
    return [&from, to] {
      copy_samples(from, to, [](std::byte*, const std::byte*, int64_t) { ADD_FAILURE(); });
    };
  };
  Tensor locked = counting(3);
  locked.set_read_only();
  EXPECT_THAT(copy_to(contiguous({{2}})), throws<ArgumentError>("2 samples to one of 1"));
  EXPECT_THAT(copy_to(contiguous({{2}, {4}})), throws<ArgumentError>("sample 1", "(3,)", "(4,)"));
  EXPECT_THAT(copy_to(TensorList::allocate(DType::UInt8, std::vector<Shape>{{2}, {3}})),
              throws<ArgumentError>("int16", "uint8"));
  EXPECT_THAT(copy_to(TensorList({counting(2), locked})), throws<ArgumentError>("read-only"));
}

}  // namespace
}  // namespace stoker::testing
