#include <gmock/gmock.h>
#include <stoker/core/rounding.h>
#include <stoker/kernels/reduce/fold_stage.h>
#include <stoker/kernels/reduce/reduce_rules.h>

#include "gpu/kernels/reduce_testing.h"

namespace stoker::testing {
namespace {

using kernels::ReduceTask;
using kernels::Reduction;

constexpr Reduction kReductions[] = {
    Reduction::Sum,        Reduction::Mean,           Reduction::Min,      Reduction::Max,
    Reduction::MeanSquare, Reduction::RootMeanSquare, Reduction::Variance, Reduction::StdDev};

class GpuReduce : public GpuGroupTest {
 protected:
  /// On the host. Its mean has a value for each group, or is broadcast along some axes.
  ReduceTask make_task(Reduction reduction, const ConstTensorView& in, uint64_t mask, DType out) {
    const Shape kept = reduced_by_mask(in.shape, mask);
    const Shape mean = reduced_by_mask(kept, rng.below(3) == 0 ? rng.below(256) : 0);
    return {reduction, in, cpu.scratchpad().tensor(out, kept), noise(DType::Float32, mean), 1};
  }

  /// Runs tasks of the same dtypes as a batch, and returns their outputs on the device.
  std::vector<TensorView> run_on_gpu(std::vector<ReduceTask> tasks) {
    std::vector<ConstTensorView> inputs;
    std::vector<ConstTensorView> means;
    std::vector<Shape> kept;
    for (const ReduceTask& task : tasks) {
      inputs.push_back(task.in);
      means.push_back(task.mean);
      kept.push_back(task.out.shape);
    }
    const std::vector<TensorView> in = upload_batch(inputs);
    const std::vector<TensorView> mean = upload_batch(means);
    const std::vector<TensorView> out = tensors.allocate_batch(tasks[0].out.dtype, kept);
    for (size_t index = 0; index < tasks.size(); ++index) {
      tasks[index].in = in[index];
      tasks[index].mean = mean[index];
      tasks[index].out = out[index];
    }
    run(gpu, tasks);
    return out;
  }

  void expect_as_on_cpu(const std::vector<ReduceTask>& tasks) {
    const std::vector<TensorView> out = run_on_gpu(tasks);
    for (size_t index = 0; index < tasks.size(); ++index) {
      const ReduceTask& task = tasks[index];
      SCOPED_TRACE(concat("reduction ", static_cast<int>(task.reduction), " of ", task.in.dtype,
                          task.in.shape, " to ", task.out.dtype, task.out.shape));
      run(cpu, task);
      if (is_extreme(task.reduction) || is_integer_sum(task)) {
        expect_close(out[index], task.out, 0, 0);
      } else if (is_floating(task.out.dtype)) {
        expect_close(out[index], task.out, rounding_of(task.out.dtype), cancellation(task.in));
      } else {
        expect_close(out[index], task.out, 1e-13, 1 + cancellation(task.in));
      }
    }
  }

  /// What the order of adding up can change about a sum that is near zero.
  static double cancellation(const ConstTensorView& in) {
    return in.dtype == DType::Int64 ? 1e7 : is_floating(in.dtype) ? 1e-9 : 0;
  }
};

TEST_F(GpuReduce, MatchesTheCpuForEveryDTypeAndReduction) {
  for (const auto& name : enum_names(DType{})) {
    const auto dtype = static_cast<DType>(name.value);
    for (const Reduction reduction : kReductions) {
      const DType usual = is_extreme(reduction)                                ? dtype
                          : reduction == Reduction::Sum && !is_floating(dtype) ? DType::Int64
                                                                               : DType::Float64;
      for (const DType out : {usual, random_dtype(rng)}) {
        std::vector<ReduceTask> tasks;
        for (int sample = 0; sample < 6; ++sample) {
          const Shape shape = random_shape(static_cast<int>(rng.below(5)), rng);
          tasks.push_back(make_task(reduction, noise(dtype, shape), 1 + rng.below(15), out));
        }
        expect_as_on_cpu(tasks);
      }
    }
  }
}

TEST_F(GpuReduce, MatchesTheCpuInSeveralStages) {
  for (const auto& [reduction, in, out] :
       {std::tuple(Reduction::Variance, DType::UInt8, DType::Float64),
        {Reduction::Min, DType::Int8, DType::Int8},
        {Reduction::Max, DType::Float16, DType::Float16},
        {Reduction::StdDev, DType::Float32, DType::Float64},
        {Reduction::Sum, DType::Int32, DType::Int16}}) {
    std::vector<ReduceTask> tasks;
    for (const auto& [shape, mask] : staged_cases()) {
      tasks.push_back(make_task(reduction, noise(in, shape), mask, out));
    }
    expect_as_on_cpu(tasks);
  }
}

TEST_F(GpuReduce, JoinsManyTinySamples) {
  std::vector<ReduceTask> tasks;
  for (int sample = 0; sample < 1500; ++sample) {
    const Shape shape = {sample % 500 == 7 ? 4 : 5, 3};
    tasks.push_back(make_task(Reduction::StdDev, noise(DType::Float32, shape), 1, DType::Float32));
  }
  expect_as_on_cpu(tasks);
}

// Only a launch too large for a test would otherwise give a block more than one round.
TEST_F(GpuReduce, TakesSeveralRoundsInOneBlock) {
  for (const Shape& shape : {Shape{2001, 3, 1}, Shape{37, 301, 1}, Shape{9, 21, 131}}) {
    const ReduceTask task = make_task(Reduction::Max, noise(DType::Int32, shape), 2, DType::Int32);
    const TensorView in = tensors.upload(task.in, 1);
    const TensorView out = tensors.allocate(DType::Int32, task.out.shape);
    kernels::FoldStage stage{.group_size = shape[1],
                             .segments = static_cast<uint32_t>(shape[0]),
                             .geometry = {shape[1], shape[2], sizeof(int32_t)}};
    stage.tile_units = 2 * stage.geometry.teams;
    ASSERT_GT(stage.units(), stage.tile_units);
    const int64_t tiles = divide_up(stage.units(), stage.tile_units);
    launch_fold(gpu, gpu.upload(std::span(&stage, 1)), kernels::TileMap(gpu, {&tiles, 1}),
                {kernels::Fold::Max, in.dtype, in.data, nullptr, nullptr, {out.data}});
    run(cpu, task);
    expect_close(out, task.out, 0, 0);
  }
}

TEST_F(GpuReduce, SquaresTheLargestBytesExactly) {
  const TensorView in = noise(DType::UInt8, {2 * 65536});
  std::ranges::fill(in.bytes(), std::byte{255});
  for (const auto& [mean, expected] : {std::pair(0.0, 255.0 * 255), {255.25, 0.0625}}) {
    ReduceTask task = make_task(Reduction::Variance, in, 1, DType::Float64);
    const TensorView center = noise(DType::Float64, {1});
    center.set(0, mean);
    task.mean = center;
    task.ddof = 0;
    EXPECT_EQ(tensors.download(run_on_gpu({task})[0]).get<double>(0), expected);
  }
}

TEST_F(GpuReduce, GivesASampleTheSameBitsWhereverItIs) {
  for (const auto& [shape, mask] : {std::pair(Shape{9001}, 1),
                                    {Shape{701, 3}, 1},
                                    {Shape{3, 301}, 2},
                                    {Shape{9, 7}, 2},
                                    {Shape{33, 41}, 1}}) {
    const ReduceTask task =
        make_task(Reduction::Sum, noise(DType::Float64, shape), mask, DType::Float64);
    const ReduceTask other =
        make_task(Reduction::Sum, noise(DType::Float64, {3}), 1, DType::Float64);
    const TensorView alone = tensors.download(run_on_gpu({task})[0]);
    const std::vector<TensorView> batch = run_on_gpu({other, task, task, task});
    for (const TensorView& out : std::span(batch).subspan(1)) {
      expect_close(out, alone, 0, 0);
    }
  }
}

TEST_F(GpuReduce, TreatsNaNAndInfinityAsTheCpuDoes) {
  for (const DType dtype : {DType::Float16, DType::BFloat16, DType::Float32, DType::Float64}) {
    for (const int64_t length : {7, 401}) {
      const TensorView in = noise(dtype, {6, length});
      in.set(length - 1, NAN);
      in.set(length, -NAN);
      in.set(2 * length + 1, INFINITY);
      in.set(3 * length + 2, -INFINITY);
      in.set(4 * length + 2, INFINITY);
      in.set(4 * length + 3, -INFINITY);
      for (const Reduction reduction : kReductions) {
        expect_as_on_cpu({make_task(reduction, in, 2, dtype)});
      }
    }
  }
  ReduceTask task = make_task(Reduction::Variance, noise(DType::Int8, {4, 9}), 2, DType::Float64);
  double means[] = {NAN, INFINITY, -INFINITY, -1e20};
  task.mean = {reinterpret_cast<std::byte*>(means), DType::Float64, {4, 1}};
  expect_as_on_cpu({task});
}

TEST_F(GpuReduce, TakesEmptyGroupsAndNoGroups) {
  for (const DType dtype : {DType::UInt8, DType::Int32}) {
    for (const Reduction reduction : {Reduction::Sum, Reduction::Mean, Reduction::Variance}) {
      const ReduceTask no_groups = make_task(reduction, noise(dtype, {0, 5}), 2, DType::Float32);
      expect_as_on_cpu({no_groups});
      expect_as_on_cpu({make_task(reduction, noise(dtype, {3, 0, 2}), 2, DType::Float32), no_groups,
                        make_task(reduction, noise(dtype, {3, 5}), 2, DType::Float32)});
    }
  }
  run(gpu, std::span<const ReduceTask>());
  const ReduceTask least = make_task(Reduction::Min, noise(DType::UInt8, {3, 0}), 2, DType::UInt8);
  EXPECT_THAT([&] { run_on_gpu({least}); }, ::testing::ThrowsMessage<ArgumentError>(
                                                ::testing::HasSubstr("no minimum of no elements")));
}

TEST_F(GpuReduce, RefusesASampleThatIsTooLarge) {
  const ReduceTask task{
      Reduction::Sum, {nullptr, DType::UInt8, {65536, 32768}}, {nullptr, DType::Int64, {1, 1}}};
  EXPECT_THROW(run(gpu, std::span(&task, 1)), ArgumentError);
}

}  // namespace
}  // namespace stoker::testing
