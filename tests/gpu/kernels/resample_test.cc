#include <stoker/kernels/resample/resample.h>

#include <cmath>
#include <deque>

#include "gpu/support/gpu_test.h"
#include "kernels/resample/cases.h"

namespace stoker::kernels {
namespace {

using resample_cases::between;
using resample_cases::Case;
using resample_cases::image_case;

class GpuResample : public testing::GpuTest {
 protected:
  /// Adds `box` of a case to the batch, reading its input backwards along `flipped` if that is set.
  void add(const Case& c, std::optional<Box> box = {}, std::optional<int> flipped = {}) {
    const TensorView in = host_.tensor(c.in, c.in_shape);
    resample_cases::fill_randomly(in, rng);
    const Resampling& resampling = resamplings_.emplace_back(c.resampling());
    const Box out_box = box.value_or(Box::whole(resampling.output_shape()));
    const auto task = [&](const StridedView& whole, const TensorView& out) {
      const StridedView view = flipped ? whole.flip(*flipped) : whole;
      return ResampleTask{&resampling, out_box, view.crop(resampling.input_box(out_box)), out};
    };
    expected_.push_back(host_.tensor(c.out, out_box.shape));
    run(cpu_, task(in, expected_.back()));
    tasks.push_back(task(tensors.upload(in, between(rng, 0, 7)),
                         tensors.allocate(c.out, out_box.shape, between(rng, 0, 7))));
  }

  /// Runs the batch. `exact` allows no difference from the CPU.
  void check(bool exact = false) {
    run(gpu, std::span<const ResampleTask>(tasks));
    for (size_t sample = 0; sample < tasks.size(); ++sample) {
      const ResampleTask& task = tasks[sample];
      SCOPED_TRACE(
          concat(sample, ": ", task.in.dtype, task.in.shape, " to ", task.out.dtype, task.out_box));
      const TensorView out = tensors.download(task.out);
      const double limit = exact ? 0 : tolerance(task.in.dtype, out.dtype);
      for (int64_t i = 0, size = out.size(); i < size; ++i) {
        const auto wanted = expected_[sample].get<double>(i);
        if (out.get<double>(i) != wanted && !std::isnan(wanted)) {
          ASSERT_NEAR(out.get<double>(i), wanted, limit) << i;
        }
      }
    }
  }

  Rng rng{1, 0};
  std::vector<ResampleTask> tasks;

 private:
  /// One level, or for float32 two millionths of the input's range.
  static double tolerance(DType in, DType out) {
    if (out == DType::Float32) {
      return 2e-6 * (in == DType::UInt8 ? 255 : 65535);
    }
    return out == DType::BFloat16 ? 512 : out == DType::Float16 ? 32 : 1;
  }

  CpuContext cpu_;
  Scratchpad host_;
  std::deque<Resampling> resamplings_;
  std::vector<TensorView> expected_;
};

TEST_F(GpuResample, MatchesTheCpuForEveryFilterDTypeAndLayout) {
  for (const Case& c : resample_cases::all_cases()) {
    add(c);
  }
  check();
}

TEST_F(GpuResample, MatchesTheCpuOnBoxesAndBackwardStrides) {
  for (int trial = 0; trial < 80; ++trial) {
    const Case c = resample_cases::random_case(rng);
    const Shape shape = c.resampling().output_shape();
    Box box = Box::whole(shape);
    for (int axis = 0; axis < shape.rank(); ++axis) {
      box.shape[axis] = between(rng, 1, shape[axis]);
      box.start[axis] = between(rng, 0, shape[axis] - box.shape[axis]);
    }
    add(c, box, trial % 4 == 0 ? std::optional<int>(rng.below(shape.rank())) : std::nullopt);
  }
  check();
}

TEST_F(GpuResample, TakesHalfPrecision) {
  for (int trial = 0; trial < 24; ++trial) {
    Case c = resample_cases::random_case(rng);
    for (ResampleAxis& axis : c.axes) {
      axis.filter = Interp::Linear;  // Overshoot would leave the range of float16.
    }
    c.in = trial % 2 == 0 ? DType::Float16 : DType::BFloat16;
    c.out = trial % 3 == 0 ? DType::Float32 : c.in;
    add(c);
  }
  check();
}

TEST_F(GpuResample, PicksTheSameNearestPixelsEvenOnTies) {
  for (int trial = 0; trial < 60; ++trial) {
    Case c = resample_cases::random_case(rng);
    for (ResampleAxis& axis : c.axes) {
      axis = {axis.in_extent, axis.out_extent, std::round(axis.start), std::round(axis.end),
              Interp::Nearest};
    }
    add(c);
  }
  add(image_case(1000, 3, 1, 700, 2, Interp::Nearest));
  add(image_case(2, 9000, 3, 3, 6, Interp::Nearest));
  add(image_case(9000, 1, 1, 600, 2, Interp::Nearest));
  check(true);
}

TEST_F(GpuResample, TakesExtremeRatios) {
  add(image_case(5, 4000, 3, 2, 3));
  add(image_case(4000, 5, 3, 1, 9, Interp::Lanczos3));
  add(image_case(1, 1, 3, 70, 900, Interp::Cubic));
  add(image_case(60, 1400, 3, 4, 78));
  add({{3, 4, 1500}, 0, {{3, 5, 0, 3}, {4, 2, 4, 0}, {1500, 1, 0, 1500}}});
  add({{6, 7}, 0, {{6, 3, -5000, 5000}, {7, 4, 9000, -100}}});
  check();
}

TEST_F(GpuResample, SkipsEmptySamples) {
  check();
  add(image_case(0, 4, 3, 0, 2));
  check();
  add(image_case(9, 4, 3, 5, 2));
  add(image_case(4, 4, 0, 2, 2));
  check();
}

TEST_F(GpuResample, GivesTheSameBitsAtAnyAlignment) {
  const Resampling resampling = image_case(21, 35, 3, 13, 40, Interp::Cubic).resampling();
  const Box box = Box::whole(resampling.output_shape());
  Scratchpad host;
  const TensorView in = host.tensor(DType::UInt8, {21, 35, 3});
  resample_cases::fill_randomly(in, rng);
  for (int skew = 0; skew < 4; ++skew) {
    tasks.push_back({&resampling, box, tensors.upload(in, skew),
                     tensors.allocate(DType::Float32, box.shape, skew)});
  }
  run(gpu, std::span<const ResampleTask>(tasks));
  const TensorView first = tensors.download(tasks.front().out);
  for (const ResampleTask& task : tasks) {
    EXPECT_TRUE(std::ranges::equal(tensors.download(task.out).bytes(), first.bytes()));
  }
}

}  // namespace
}  // namespace stoker::kernels
