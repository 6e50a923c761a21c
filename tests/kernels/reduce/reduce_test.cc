#include <stoker/kernels/reduce/moments.h>
#include <stoker/kernels/reduce/reduce.h>

#include "kernels/reduce/reduce_testing.h"
#include "support/errors.h"
#include "support/simd_targets.h"

namespace stoker::testing {
namespace {

using kernels::ReduceTask;
using kernels::Reduction;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

std::vector<double> reference(const ReduceTask& task) {
  const Reduction reduction = task.reduction;
  const double start = reduction == Reduction::Min ? kInfinity : -kInfinity;
  const bool is_extreme = reduction == Reduction::Min || reduction == Reduction::Max;
  std::vector<double> totals(task.out.size(), is_extreme ? start : 0);
  int64_t index = 0;
  for (const int64_t group : groups_of(task.in.shape, task.out.shape)) {
    const auto value = task.in.get<double>(index++);
    double& total = totals[group];
    if (is_extreme) {
      total = reduction == Reduction::Min ? std::min(total, value) : std::max(total, value);
    } else if (reduction <= Reduction::Mean) {
      total += value;
    } else {
      const double center = reduction >= Reduction::Variance ? task.mean.get<double>(group) : 0;
      total += (value - center) * (value - center);
    }
  }
  const int64_t size = task.in.size() / task.out.size();
  for (double& total : totals) {
    total /= is_extreme || reduction == Reduction::Sum ? 1 : static_cast<double>(size);
    if (reduction == Reduction::RootMeanSquare || reduction == Reduction::StdDev) {
      total = std::sqrt(total);
    }
  }
  return totals;
}

void expect_values(const ConstTensorView& out, const std::vector<double>& expected) {
  for (int64_t i = 0; i < std::ssize(expected); ++i) {
    ASSERT_NEAR(out.get<double>(i), expected[i], 1e-9 * (1 + std::abs(expected[i]))) << "at " << i;
  }
}

// One context serves every case, so that anything left over from one would spoil the next.
TEST(Reduce, MatchesAPlainLoopOverEverySetOfAxes) {
  Rng rng(1, 0);
  CpuContext cpu;
  for (int rank = 0; rank <= 6; ++rank) {
    for (int round = 0; round < std::max(192, 4 << rank); ++round) {
      const GuardedTensor in(random_dtype(rng), random_shape(rank, rng), rng);
      const Shape kept = reduced_by_mask(in.view().shape, round);
      const auto reduction = static_cast<Reduction>(rng.below(8));
      const bool is_exact = !is_floating(in.view().dtype) && reduction == Reduction::Sum;
      const GuardedTensor mean(DType::Float32, kept, rng);
      const GuardedTensor out(is_exact ? DType::Int64 : DType::Float64, kept, rng);
      const ReduceTask task{reduction, in.randomize(rng), out.view(), mean.randomize(rng)};
      SCOPED_TRACE(concat(static_cast<int>(reduction), " of ", task.in.dtype, task.in.shape, kept));
      const std::vector<double> expected = reference(task);
      for_each_simd_target([&] {
        std::ranges::fill(task.out.bytes(), std::byte{0x7f});
        kernels::run(cpu, task);
        expect_values(task.out, expected);
      });
      ASSERT_EQ(cpu.scratchpad().used(), 0);
    }
  }
}

TEST(Reduce, SharesALargeSampleAmongThreadsWithTheSameResult) {
  Rng rng(1, 0);
  const GuardedTensor values(DType::Float32, {550000}, rng);
  values.randomize(rng);
  for (const auto& [shape, mask] : large_cases()) {
    SCOPED_TRACE(concat(shape, " by ", mask));
    const GuardedTensor out(DType::Float64, reduced_by_mask(shape, mask), rng);
    const ReduceTask task{
        Reduction::MeanSquare, {values.view().data, DType::Float32, shape}, out.view()};
    CpuContext forward;
    kernels::run(forward, task);
    expect_values(task.out, reference(task));
    const std::vector<std::byte> first = out.snapshot();
    BackwardContext backward;
    kernels::run(backward, task);
    EXPECT_GT(backward.most_parts, 1);
    EXPECT_TRUE(out.snapshot() == first);
  }
}

TEST(Reduce, TakesEachElementOfALongRunOnce) {
  Rng rng(1, 0);
  CpuContext cpu;
  for (const DType dtype : {DType::UInt8, DType::Float32, DType::Float64}) {
    const GuardedTensor in(dtype, {2, 33001}, rng);
    const GuardedTensor out(DType::Float64, {2, 1}, rng);
    in.randomize(rng);
    for (const Reduction reduction : {Reduction::Sum, Reduction::Min, Reduction::MeanSquare}) {
      const ReduceTask task{reduction, in.view(), out.view()};
      const std::vector<double> expected = reference(task);
      for_each_simd_target([&] {
        std::ranges::fill(task.out.bytes(), std::byte{0x7f});
        kernels::run(cpu, task);
        expect_values(task.out, expected);
      });
    }
  }
}

TEST(Reduce, ExtremesKeepNaNWhereverItIs) {
  Rng rng(1, 0);
  CpuContext cpu;
  for (const DType dtype : {DType::Float16, DType::Float32, DType::Float64}) {
    for (const Shape& shape : {Shape{1, 151}, Shape{50, 3}}) {
      const GuardedTensor in(dtype, shape, rng);
      const GuardedTensor out(dtype, {1, shape[0] == 1 ? 1 : 3}, rng);
      for_each_simd_target([&] {
        for (int64_t i = 0; i < shape.volume(); ++i) {
          in.randomize(rng).set(i, std::numeric_limits<double>::quiet_NaN());
          kernels::run(cpu, {i % 2 == 0 ? Reduction::Min : Reduction::Max, in.view(), out.view()});
          for (int64_t group = 0; group < out.view().size(); ++group) {
            ASSERT_EQ(std::isnan(out.view().get<double>(group)), group == i % out.view().size());
          }
        }
      });
    }
  }
}

TEST(Reduce, ExtremesUseEveryBitOfAnInteger) {
  Rng rng(1, 0);
  CpuContext cpu;
  const auto check = [&]<class T>(T) {
    const GuardedTensor in(dtype_of<T>, {333}, rng);
    const GuardedTensor out(dtype_of<T>, {1}, rng);
    for_each_simd_target([&] {
      kernels::run(cpu, {Reduction::Min, in.view(), out.view()});
      EXPECT_EQ(out.view().values<T>()[0], std::ranges::min(in.view().values<T>()));
      kernels::run(cpu, {Reduction::Max, in.view(), out.view()});
      EXPECT_EQ(out.view().values<T>()[0], std::ranges::max(in.view().values<T>()));
    });
  };
  check(uint8_t{});
  check(int32_t{});
  check(uint32_t{});
  check(int64_t{});
  check(uint64_t{});
}

TEST(Moments, PoolSamplesOfDifferentShapesAndDtypes) {
  const std::array<uint8_t, 4> first = {1, 10, 3, 30};
  const std::array<double, 2> second = {8, 20};
  const std::array<ConstTensorView, 3> samples = {
      ConstTensorView{std::as_bytes(std::span(first)).data(), DType::UInt8, {2, 2}},
      ConstTensorView{nullptr, DType::Float32, {0, 2}},
      ConstTensorView{std::as_bytes(std::span(second)).data(), DType::Float64, {1, 2}}};
  CpuContext cpu;
  std::array<double, 2> means{};
  std::array<double, 2> squares{};
  kernels::group_means(cpu, samples, {1, 2}, means);
  kernels::group_squared_deviations(cpu, samples, {1, 2}, means, squares);
  EXPECT_THAT(means, ::testing::ElementsAre(4, 20));
  EXPECT_THAT(squares, ::testing::ElementsAre(26, 200));
  EXPECT_THAT([&] { kernels::group_means(cpu, samples, {2, 1}, means); },
              throws<ArgumentError>("(0, 2)", "(2, 1)"));
}

}  // namespace
}  // namespace stoker::testing
