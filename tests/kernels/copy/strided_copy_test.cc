#include <stoker/kernels/copy/strided_copy.h>

#include <stoker/kernels/copy/copy_plan.h>
#include <stoker/kernels/copy/copy_task.h>
#include <stoker/kernels/copy/fill.h>
#include <stoker/kernels/copy/join.h>

#include <support/simd_targets.h>
#include <support/strided_tensor.h>

#include <cstring>
#include <deque>

namespace stoker::kernels {
namespace {

using testing::for_each_element;
using testing::for_each_simd_target;
using testing::random_strides;
using testing::StridedTensor;

void check_copy(const Shape& shape, const Strides& in_strides, const Strides& out_strides,
                int64_t size, Rng& rng) {
  const StridedTensor in(shape, in_strides, size, rng);
  const StridedTensor out(shape, out_strides, size, rng);
  const std::vector<std::byte> before = out.snapshot();
  for_each_element(shape, [&](const Coordinates& at) { std::memcpy(out.at(at), in.at(at), size); });
  const std::vector<std::byte> expected = out.snapshot();
  for_each_simd_target([&] {
    std::ranges::copy(before, out.bytes().begin());
    strided_copy(in.origin(), in_strides, out.origin(), out_strides, shape, size);
    ASSERT_EQ(std::memcmp(out.bytes().data(), expected.data(), expected.size()), 0)
        << concat("shape ", shape, ", strides ", in_strides, " to ", out_strides, ", size ", size);
  });
}

TEST(StridedCopy, MatchesAnElementwiseCopyForAnyStrides) {
  Rng rng(1, 0);
  for (int trial = 0; trial < 1500; ++trial) {
    const int64_t size = std::array{1, 1, 1, 2, 3, 4, 4, 8, 20}[rng.below(9)];
    Shape shape;
    for (uint64_t rank = rng.below(6); rank > 0; --rank) {
      const bool is_long = shape.volume() < 50 && rng.below(2) == 0;
      shape.push_back(static_cast<int64_t>(is_long ? rng.below(45) : 1 + rng.below(4)));
    }
    Strides in_strides = random_strides(shape, size, rng);
    for (int64_t& stride : in_strides) {
      stride = rng.below(8) == 0 ? 0 : stride;
    }
    const bool is_dense = rng.below(2) == 0;
    check_copy(shape, in_strides,
               is_dense ? dense_strides(shape, size) : random_strides(shape, size, rng), size, rng);
  }
}

TEST(StridedCopy, MirrorsSplitsMergesAndFillsPixels) {
  Rng rng(2, 0);
  for (const int64_t size : {1, 2, 4, 8}) {
    for (const int64_t channels : {1, 2, 3, 4, 5, 6, 7, 8, 9, 13, 16, 19}) {
      for (const int64_t width : {4, 15, 16, 17, 37, 131}) {
        const Shape shape{2, width, channels};
        const Strides pixels = dense_strides(shape, size);
        const Strides planes{width * size, size, 2 * width * size};
        for (const Strides& out : {pixels, planes}) {
          for (const Strides& in : {pixels, planes}) {
            check_copy(shape, in, out, size, rng);
            check_copy(shape, {in[0], -in[1], in[2]}, out, size, rng);
            check_copy(shape, {in[0], in[1], -in[2]}, out, size, rng);
          }
          check_copy(shape, {0, 0, size}, out, size, rng);
          check_copy(shape, {width * size, size, 0}, out, size, rng);
        }
      }
    }
  }
  check_copy({9001, 3}, {0, 1}, {3, 1}, 1, rng);
}

TEST(StridedCopy, TransposesAcrossSeveralTiles) {
  Rng rng(4, 0);
  for (int trial = 0; trial < 300; ++trial) {
    const int64_t size = std::array{1, 1, 2, 3, 4, 6, 8, 12, 32, 40, 70}[rng.below(11)];
    Shape shape;
    for (uint64_t rank = 2 + rng.below(6); rank > 0; --rank) {
      const int64_t room = std::max<int64_t>(200000 / size / shape.volume(), 1);
      const int64_t longest = std::array{3, 6, 20, 200, 1100}[rng.below(5)];
      shape.push_back(1 + static_cast<int64_t>(rng.below(std::min(room, longest))));
    }
    Strides strides = dense_strides(shape, size);
    for (int axis = 0; axis < shape.rank(); ++axis) {
      const int other = static_cast<int>(rng.below(axis + 1));
      std::swap(shape[axis], shape[other]);
      std::swap(strides[axis], strides[other]);
      strides[other] *= rng.below(5) == 0 ? -1 : 1;
    }
    check_copy(shape, strides, dense_strides(shape, size), size, rng);
  }
}

TEST(ParallelCopy, CutsALargeCopyIntoPartsThatCoverIt) {
  struct CountingContext : CpuContext {
    void parallel_for(int64_t count, Part part) override {
      parts += count;
      CpuContext::parallel_for(count, part);
    }
    int64_t parts = 0;
  } cpu;
  Rng rng(5, 0);
  const Shape shape{3, 100003};
  const StridedTensor in(shape, {-1, 3}, 1, rng);
  const StridedTensor out(shape, dense_strides(shape, 8), 8, rng);
  run(cpu, CopyTask{in.view(DType::UInt8), out.view(DType::Int64)});
  EXPECT_EQ(cpu.parts, 2);
  for_each_element(shape, [&](const Coordinates& at) {
    ASSERT_EQ(*reinterpret_cast<const int64_t*>(out.at(at)), static_cast<int64_t>(*in.at(at)));
  });
}

TEST(Join, PutsRowsSideBySide) {
  Rng rng(6, 0);
  CpuContext cpu;
  for (int trial = 0; trial < 150; ++trial) {
    const int64_t unit = int64_t{1} << rng.below(4);
    const uint64_t widest = std::array{2, 2, 5, 40}[rng.below(4)];
    const auto rows = static_cast<int64_t>(1 + rng.below(trial % 3 == 0 ? 12000 / widest : 150));
    std::deque<StridedTensor> tensors;
    std::vector<JoinInput> inputs;
    for (uint64_t count = 1 + rng.below(20); count > 0; --count) {
      const int64_t width = unit * static_cast<int64_t>(rng.below(widest));
      inputs.push_back(
          {tensors.emplace_back(Shape{rows * width}, Strides{1}, 1, rng).origin(), width});
    }
    std::vector<std::byte> expected;
    for (int64_t row = 0; row < rows; ++row) {
      for (const auto& [data, width] : inputs) {
        expected.insert(expected.end(), data + row * width, data + (row + 1) * width);
      }
    }
    for_each_simd_target([&] {
      const StridedTensor out({std::ssize(expected)}, {1}, 1, rng);
      run(cpu, JoinTask{inputs, rows, out.origin()});
      ASSERT_TRUE(std::equal(expected.begin(), expected.end(), out.origin())) << "trial " << trial;
    });
  }
}

TEST(CopyPlan, MergesAxesThatAreAdjacentOnBothSides) {
  std::byte memory[120];
  const Shape shape{2, 1, 4, 5, 3};
  const Strides dense = dense_strides(shape, 1);
  CopyPlan whole(memory, dense, memory, dense, shape);
  EXPECT_EQ(whole.take_dense_run(1, 1), 120);
  EXPECT_EQ(whole.rank, 0);

  CopyPlan mirrored(memory + 12, {60, 60, 15, -3, 1}, memory, dense, shape);
  EXPECT_EQ(mirrored.take_dense_run(1, 1), 3);
  ASSERT_EQ(mirrored.rank, 2);
  EXPECT_EQ(mirrored.axes[0].extent, 8);
}

TEST(FillOutside, SetsAllButTheKeptBox) {
  Rng rng(3, 0);
  CpuContext cpu;
  for (int trial = 0; trial < 200; ++trial) {
    Shape shape;
    Box kept;
    for (const uint64_t limit : {5, 40, 4}) {
      const uint64_t extent = 1 + rng.below(limit);
      const uint64_t start = rng.below(extent + 1);
      shape.push_back(static_cast<int64_t>(extent));
      kept.start.push_back(static_cast<int64_t>(start));
      kept.shape.push_back(static_cast<int64_t>(rng.below(extent - start + 1)));
    }
    const int axis = trial % 3;
    const int64_t count = trial % 2 == 0 ? 1 : shape[axis];
    const StridedTensor values({count}, {2}, 2, rng);
    const StridedTensor out(shape, random_strides(shape, 2, rng), 2, rng);
    const std::vector<std::byte> before = out.snapshot();
    for_each_element(shape, [&](const Coordinates& at) {
      for (int index = 0; index < 3; ++index) {
        if (at[index] < kept.start[index] || at[index] >= kept.end(index)) {
          std::memcpy(out.at(at), values.at({at[axis] % count}), 2);
        }
      }
    });
    const std::vector<std::byte> expected = out.snapshot();
    std::ranges::copy(before, out.bytes().begin());
    run(cpu,
        FillTask{out.view(DType::Int16), kept, {values.origin(), DType::Int16, {count}}, axis});
    ASSERT_TRUE(out.snapshot() == expected) << concat(kept, " of ", shape);
  }
}

}  // namespace
}  // namespace stoker::kernels
