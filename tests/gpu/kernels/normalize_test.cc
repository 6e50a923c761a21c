#include <stoker/kernels/convert/convert.h>
#include <stoker/kernels/normalize/gpu_apply.h>
#include <stoker/kernels/normalize/normalize.h>
#include <stoker/kernels/reduce/gpu_fold.h>

#include "gpu/kernels/reduce_testing.h"

namespace stoker::testing {
namespace {

using kernels::NormalizeTask;

class GpuNormalize : public GpuGroupTest {
 protected:
  /// Of samples on the host that share their statistics. It has no outputs yet.
  NormalizeTask make_task(std::vector<ConstTensorView> samples, uint64_t mask) {
    const auto in = cpu.scratchpad().allocate<ConstTensorView>(std::ssize(samples));
    std::ranges::copy(samples, in.begin());
    return {.in = in, .kept = reduced_by_mask(in[0].shape, mask)};
  }

  /// A statistic from 1 to 50, which may be broadcast along some axes.
  TensorView statistic(const Shape& kept) {
    const TensorView values = noise(DType::Float32, reduced_by_mask(kept, rng.below(4)));
    std::ranges::generate(values.values<float>(), [&] { return rng.uniform(1, 50); });
    return values;
  }

  /// Runs the tasks as a batch, and returns the outputs of all their samples on the device.
  std::vector<TensorView> run_on_gpu(std::vector<NormalizeTask> tasks, DType dtype) {
    std::vector<ConstTensorView> in;
    std::vector<Shape> shapes;
    for (const NormalizeTask& task : tasks) {
      for (const ConstTensorView& sample : task.in) {
        in.push_back(sample);
        shapes.push_back(sample.shape);
      }
    }
    std::ranges::copy(upload_batch(in), in.begin());
    const std::vector<TensorView> out = tensors.allocate_batch(dtype, shapes);
    size_t first = 0;
    for (NormalizeTask& task : tasks) {
      task.in = std::span(in).subspan(first, task.in.size());
      task.out = std::span(out).subspan(first, task.in.size());
      first += task.in.size();
    }
    run(gpu, tasks);
    return out;
  }

  void expect_as_on_cpu(const std::vector<NormalizeTask>& tasks, DType dtype) {
    const std::vector<TensorView> found = run_on_gpu(tasks, dtype);
    auto next = found.begin();
    for (NormalizeTask task : tasks) {
      std::vector<TensorView> expected;
      for (const ConstTensorView& sample : task.in) {
        expected.push_back(cpu.scratchpad().tensor(dtype, sample.shape));
      }
      task.out = expected;
      run(cpu, task);
      const bool is_narrow = kernels::fits_float(task.in[0].dtype) && kernels::fits_float(dtype);
      const double error = is_narrow ? 1e-6 : 1e-11;
      for (const TensorView& wanted : expected) {
        SCOPED_TRACE(concat(task.in[0].dtype, wanted.shape, " to ", dtype, " by ", task.kept));
        if (is_floating(dtype)) {
          expect_close(*next++, wanted, rounding_of(dtype) + error, error * task.scale);
        } else {
          expect_close(*next++, wanted, error, 1);
        }
      }
    }
  }
};

TEST_F(GpuNormalize, MatchesTheCpuForEveryPairOfDTypes) {
  for (const auto& in : enum_names(DType{})) {
    for (const auto& out : enum_names(DType{})) {
      const Shape shape = {static_cast<int64_t>(2 + rng.below(9)),
                           static_cast<int64_t>(1 + rng.below(40))};
      NormalizeTask task =
          make_task({noise(static_cast<DType>(in.value), shape)}, rng.below(3) + 1);
      task.scale = 40;
      task.shift = 20;
      if (static_cast<DType>(out.value) != DType::Bool) {
        expect_as_on_cpu({task}, static_cast<DType>(out.value));
      }
    }
  }
}

TEST_F(GpuNormalize, MatchesTheCpuWithAnyAxesAndArguments) {
  for (int round = 0; round < 96; ++round) {
    const DType dtype = round % 3 == 0   ? DType::UInt8
                        : round % 3 == 1 ? DType::Float32
                                         : random_dtype(rng);
    std::vector<NormalizeTask> tasks;
    Shape shape;
    const uint64_t mask = rng.below(32);
    for (int sample = 0; sample < 3; ++sample) {
      // The last two have one shape, as samples that can be joined.
      shape = sample < 2 ? random_shape(round % 6, rng) : shape;
      NormalizeTask& task = tasks.emplace_back(make_task({noise(dtype, shape)}, mask));
      task.mean = (round & 1) != 0 ? std::optional(statistic(task.kept)) : std::nullopt;
      task.stddev = (round & 2) != 0 ? std::optional(statistic(task.kept)) : std::nullopt;
      task.ddof = round / 4 % 3;
      task.epsilon = round % 5 == 0 ? 0.5 : 0;
    }
    expect_as_on_cpu(tasks, DType::Float32);
  }
}

TEST_F(GpuNormalize, MatchesTheCpuInSeveralStages) {
  for (const DType dtype : {DType::UInt8, DType::Float32}) {
    std::vector<NormalizeTask> tasks;
    for (const auto& [shape, mask] : staged_cases()) {
      tasks.push_back(make_task({noise(dtype, shape)}, mask));
    }
    expect_as_on_cpu(tasks, DType::Float32);
  }
}

TEST_F(GpuNormalize, SharesStatisticsAmongSamples) {
  for (const DType dtype : {DType::UInt8, DType::Float32, DType::Float64}) {
    const auto image = [&](int64_t height, int64_t width) {
      return noise(dtype, {height, width, 3});
    };
    expect_as_on_cpu({make_task({image(5, 7), image(0, 4), image(90, 71), image(5, 7)}, 3)},
                     DType::Float32);
    expect_as_on_cpu({make_task({image(5, 7), image(9, 7), image(2, 7)}, 5)}, DType::Float64);
    expect_as_on_cpu({make_task({image(5, 7), image(5, 7), image(5, 7)}, 0)}, DType::Float32);

    std::vector tasks = {make_task({image(5, 7)}, 3), make_task({image(0, 2)}, 3),
                         make_task({image(9, 3)}, 3)};
    const TensorView given = statistic({1, 1, 3});
    for (NormalizeTask& task : tasks) {
      task.mean = task.stddev = given;
    }
    expect_as_on_cpu(tasks, DType::Float16);
  }
}

TEST_F(GpuNormalize, GivesTheShiftForConstantInput) {
  for (const auto& [dtype, value] :
       {std::pair(DType::UInt8, 201.0), {DType::Float32, 0.1}, {DType::Float64, 0.1}}) {
    const TensorView in = noise(dtype, {1001, 3});
    const TensorView expected = noise(DType::Float32, in.shape);
    for (int64_t index = 0; index < in.size(); ++index) {
      in.set(index, value);
      expected.set(index, 7);
    }
    NormalizeTask task = make_task({in}, 1);
    task.shift = 7;
    expect_close(run_on_gpu({task}, DType::Float32)[0], expected, 0, 0);
  }
}

TEST_F(GpuNormalize, KeepsExtremeGroupsApart) {
  const TensorView in = noise(DType::Float32, {5, 101});
  const std::span<float> values = in.values<float>();
  for (int index = 0; index < 101; ++index) {
    values[index] *= 3e36F;
    values[101 + index] *= 1e-42F;
    values[202 + index] += 1e7F;
  }
  values[400] = NAN;
  expect_as_on_cpu({make_task({in}, 2)}, DType::Float32);
}

TEST_F(GpuNormalize, GivesASampleTheSameBitsWhereverItIs) {
  const NormalizeTask task = make_task({noise(DType::Float32, {333, 3})}, 1);
  const TensorView alone = tensors.download(run_on_gpu({task}, DType::Float32)[0]);
  for (const TensorView& out : run_on_gpu({task, task, task, task}, DType::Float32)) {
    expect_close(out, alone, 0, 0);
  }
}

TEST_F(GpuNormalize, WorksInPlace) {
  NormalizeTask task = make_task({noise(DType::Float32, {2501, 3})}, 1);
  const TensorView apart = tensors.download(run_on_gpu({task}, DType::Float32)[0]);
  const TensorView out = tensors.upload(task.in[0], 1);
  const ConstTensorView in = out;
  task.in = {&in, 1};
  task.out = {&out, 1};
  run(gpu, std::span(&task, 1));
  expect_close(out, apart, 0, 0);
}

TEST_F(GpuNormalize, NeedsTheLargestOfItsKernelsScratchSpacesNotTheirSum) {
  const auto peak_of = [&](FunctionRef<void(GpuContext&)> kernel) {
    tensors.finish();
    GpuContext fresh(0, Pooling::Cached);
    const GpuContext::Turn fresh_turn(fresh);
    kernel(fresh);
    fresh.record()->wait();
    return fresh.scratchpad().high_water_mark();
  };
  // Partial sums need the most in the first case, and applying the statistics does in the second.
  for (const auto& [shape, mask] : {std::pair(Shape{50, 32, 4}, 5), {Shape{1, 200, 128}, 2}}) {
    const ConstTensorView in = tensors.upload(noise(DType::Float32, shape));
    const TensorView out = tensors.allocate(DType::Float32, shape);
    const NormalizeTask task{{&in, 1}, {&out, 1}, reduced_by_mask(shape, mask)};
    const kernels::FoldJob fold_job{task.in, &task.kept, in.size() / task.kept.volume(), 0, 0};
    const kernels::ApplyJob apply_job{&in, out.data, &task.kept, 0};
    const TensorView means = tensors.allocate(DType::Float64, task.kept);
    const TensorView factors = tensors.allocate(DType::Float64, task.kept);
    const auto peak_of_fold = [&](kernels::Fold fold, const double* centers, std::byte* results) {
      return peak_of([&](GpuContext& fresh) {
        kernels::GpuFold(fresh, {&fold_job, 1}, DType::Float64, 8).run(fold, centers, {results});
      });
    };

    const std::array peaks = {
        peak_of_fold(kernels::Fold::Sum, nullptr, means.data),
        peak_of_fold(kernels::Fold::SquaredDeviations, means.values<double>().data(), factors.data),
        peak_of([&](GpuContext& fresh) {
          kernels::GpuApply(fresh, {&apply_job, 1}, out.dtype)
              .run(means.values<double>(), factors.values<double>(), 0);
        })};
    ASSERT_GT(std::ranges::min(peaks), 0);
    EXPECT_EQ(peaks[0] > peaks[2], mask == 5);
    EXPECT_EQ(peak_of([&](GpuContext& fresh) { run(fresh, std::span(&task, 1)); }),
              2 * means.size_bytes() + std::ranges::max(peaks));
  }
}

}  // namespace
}  // namespace stoker::testing
