#include <stoker/kernels/normalize/apply.h>
#include <stoker/kernels/normalize/normalize.h>
#include <stoker/kernels/reduce/moments.h>

#include "kernels/reduce/reduce_testing.h"
#include "support/simd_targets.h"

namespace stoker::testing {
namespace {

using kernels::NormalizeTask;

std::vector<double> reference(const NormalizeTask& task) {
  const ConstTensorView& in = task.in[0];
  const std::vector<int64_t> groups = groups_of(in.shape, task.kept);
  const int64_t size = in.size() / task.kept.volume();
  std::vector<double> values(groups.size());
  std::vector<long double> sums(task.kept.volume());
  std::vector<double> squares(sums.size());
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    values[i] = in.get<double>(i);
    sums[groups[i]] += values[i];
  }
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    values[i] -=
        task.mean ? task.mean->get<double>(groups[i]) : static_cast<double>(sums[groups[i]] / size);
    squares[groups[i]] += values[i] * values[i];
  }
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    const double variance = squares[groups[i]] / static_cast<double>(size) + task.epsilon;
    values[i] = task.shift + (variance == 0 ? 0 : task.scale * values[i] / std::sqrt(variance));
  }
  return values;
}

void expect_normalized(const ConstTensorView& out, const std::vector<double>& expected) {
  const double relative = out.dtype == DType::Float16 ? 1e-3 : 1e-5;
  for (int64_t i = 0; i < std::ssize(expected); ++i) {
    const double tolerance = is_integer(out.dtype) ? 0.501 : relative * (1 + std::abs(expected[i]));
    ASSERT_NEAR(out.get<double>(i), expected[i], tolerance) << "at " << i;
  }
}

// One context serves every case, so that anything left over from one would spoil the next.
TEST(Normalize, MatchesAPlainLoopOverEverySetOfAxes) {
  constexpr DType kOutputs[] = {DType::Float32, DType::Float32, DType::Float16, DType::Int16,
                                DType::Float64};
  Rng rng(1, 0);
  CpuContext cpu;
  for (int rank = 0; rank <= 5; ++rank) {
    for (int round = 0; round < 128; ++round) {
      const Shape shape = random_shape(rank, rng);
      const GuardedTensor input(round % 3 == 0 ? DType::UInt8 : random_dtype(rng), shape, rng);
      const GuardedTensor out(kOutputs[rng.below(std::size(kOutputs))], shape, rng);
      const ConstTensorView in = input.randomize(rng);
      NormalizeTask task{{&in, 1}, {&out.view(), 1}, reduced_by_mask(shape, round)};
      const GuardedTensor mean(DType::Float64, task.kept, rng);
      if (rng.below(3) == 0) {
        task.mean = mean.randomize(rng);
      }
      task.epsilon = static_cast<double>(rng.below(2));
      task.scale = static_cast<double>(1 + rng.below(9));
      task.shift = static_cast<double>(rng.below(4));
      task.bypass_cache = rng.below(2) == 0;
      SCOPED_TRACE(concat(in.dtype, shape, " to ", out.view().dtype, task.kept));
      const std::vector<double> expected = reference(task);
      for_each_simd_target([&] {
        std::ranges::fill(out.view().bytes(), std::byte{0x7f});
        kernels::run(cpu, task);
        expect_normalized(out.view(), expected);
      });
      ASSERT_EQ(cpu.scratchpad().used(), 0);
    }
  }
}

TEST(Normalize, SharesALargeSampleAmongThreadsWithTheSameResult) {
  Rng rng(1, 0);
  for (const auto& [shape, mask] : large_cases()) {
    SCOPED_TRACE(concat(shape, " by ", mask));
    const GuardedTensor input(DType::UInt8, shape, rng);
    const GuardedTensor out(DType::Float32, shape, rng);
    const ConstTensorView in = input.view();
    const NormalizeTask task{{&in, 1}, {&out.view(), 1}, reduced_by_mask(shape, mask)};
    CpuContext forward;
    kernels::run(forward, task);
    expect_normalized(out.view(), reference(task));
    const std::vector<std::byte> first = out.snapshot();
    BackwardContext backward;
    kernels::run(backward, task);
    EXPECT_GT(backward.most_parts, 1);
    EXPECT_TRUE(out.snapshot() == first);
  }
}

TEST(Normalize, NeedsTheLargestOfItsKernelsScratchSpacesNotTheirSum) {
  const auto peak_of = [](FunctionRef<void(CpuContext&)> kernel) {
    CpuContext cpu;
    kernel(cpu);
    return cpu.scratchpad().high_water_mark();
  };
  Rng rng(1, 0);
  // The mean needs the most in the first case, and applying the statistics does in the second.
  for (const auto& [shape, mask] : {std::pair{Shape{90, 40, 8}, 3}, {Shape{6, 4096}, 1}}) {
    const GuardedTensor input(DType::Int64, shape, rng);
    const GuardedTensor out(DType::Float32, shape, rng);
    const ConstTensorView in = input.randomize(rng);
    const NormalizeTask task{{&in, 1}, {&out.view(), 1}, reduced_by_mask(shape, mask)};
    std::vector<double> means(task.kept.volume());
    std::vector<double> factors(means.size());

    const std::array peaks = {
        peak_of([&](CpuContext& cpu) { kernels::group_means(cpu, task.in, task.kept, means); }),
        peak_of([&](CpuContext& cpu) {
          kernels::group_squared_deviations(cpu, task.in, task.kept, means, factors);
        }),
        peak_of([&](CpuContext& cpu) {
          kernels::apply_normalization(cpu, {task.kept, means, factors}, in, out.view());
        })};
    ASSERT_GT(std::ranges::min(peaks), 0);
    const size_t statistics = 2 * means.size() * sizeof(double);
    EXPECT_EQ(peak_of([&](CpuContext& cpu) { kernels::run(cpu, task); }),
              statistics + std::ranges::max(peaks));
  }
}

}  // namespace
}  // namespace stoker::testing
