#include <stoker/kernels/filter/border.h>

#include "kernels/filter/filter_cases.h"
#include "support/simd_targets.h"

namespace stoker::testing {
namespace {

using kernels::PadMode;
using kernels::PerAxis;

/// The sum over the window that starts `anchor` before element `index`.
template <class Weight>
double sum_over_window(const kernels::ConstPlanes& in, int64_t index,
                       const PerAxis<int64_t>& window, const PerAxis<int64_t>& anchor,
                       PadMode border, double fill, const Weight& weight) {
  const auto [depth, height, width] = in.extents;
  const int64_t pixel = index / in.channels;
  const int64_t volume = pixel / width / height / depth;
  const ConstTensorView values = FilterCases::flat(in);
  double sum = 0;
  for (int64_t dz = 0; dz < window[0]; ++dz) {
    const int64_t z = index_within(pixel / width / height % depth + dz - anchor[0], depth, border);
    for (int64_t dy = 0; dy < window[1]; ++dy) {
      const int64_t y = index_within(pixel / width % height + dy - anchor[1], height, border);
      for (int64_t dx = 0; dx < window[2]; ++dx) {
        const int64_t x = index_within(pixel % width + dx - anchor[2], width, border);
        const int64_t at =
            (((volume * depth + z) * height + y) * width + x) * in.channels + index % in.channels;
        sum += weight(dz, dy, dx) * (z < 0 || y < 0 || x < 0 ? fill : values.get<double>(at));
      }
    }
  }
  return sum;
}

template <class Task, class Sum>
void expect_sums_on_every_target(const Task& task, const Sum& sum_at) {
  const TensorView out = FilterCases::flat(task.out);
  std::vector<std::byte> expected(out.size_bytes());
  for (int64_t index = 0; index < out.size(); ++index) {
    TensorView{expected.data(), out.dtype, out.shape}.set(index, sum_at(index));
  }
  for_each_simd_target([&] {
    std::ranges::fill(out.bytes(), std::byte{0x55});
    CpuContext cpu;
    run(cpu, task);
    EXPECT_TRUE(std::ranges::equal(out.bytes(), expected));
  });
}

TEST(FilterKernels, CorrelationFollowsItsDefinition) {
  FilterCases cases;
  for (int draw = 0; draw < 40; ++draw) {
    SCOPED_TRACE(draw);
    const kernels::CorrelateTask task = cases.correlation();
    expect_sums_on_every_target(task, [&](int64_t index) {
      const double sum =
          sum_over_window(task.in, index, task.window, task.anchor, task.border, task.fill,
                          [&](int64_t z, int64_t y, int64_t x) {
                            return task.weights[(z * task.window[1] + y) * task.window[2] + x];
                          });
      return is_integer(task.out.dtype) ? std::rint(sum) : sum;
    });
  }
}

TEST(FilterKernels, SeparableFilterFollowsItsDefinition) {
  FilterCases cases;
  for (int draw = 0; draw < 40; ++draw) {
    SCOPED_TRACE(draw);
    const kernels::SeparableFilterTask task = cases.separable();
    expect_sums_on_every_target(task, [&](int64_t index) {
      double sum = 0;
      for (const auto& term : std::span(task.terms).first(task.term_count)) {
        const PerAxis<int64_t> size = {std::ssize(term[0]), std::ssize(term[1]),
                                       std::ssize(term[2])};
        sum += sum_over_window(
            task.in, index, size, {size[0] / 2, size[1] / 2, size[2] / 2}, PadMode::Reflect, 0,
            [&](int64_t z, int64_t y, int64_t x) { return term[0][z] * term[1][y] * term[2][x]; });
      }
      return sum;
    });
  }
}

TEST(FilterKernels, BytesSaturateAndNanGivesZero) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  constexpr std::array kValues = {NAN, kInfinity, -kInfinity, 3e9F, -0.7F, 0x1.fffffep-2F, 254.6F};
  constexpr std::array<uint8_t, 7> kExpected = {0, 255, 0, 255, 0, 0, 255};
  std::array<float, 70> in{};
  for (size_t index = 0; index < in.size(); ++index) {
    in[index] = kValues[index % kValues.size()];
  }
  std::array<uint8_t, 70> out{};
  const kernels::ConstPlanes from{reinterpret_cast<std::byte*>(&in), DType::Float32, 1, {1, 1, 70}};
  const kernels::Planes to{reinterpret_cast<std::byte*>(&out), DType::UInt8, 1, {1, 1, 70}};
  const auto check = [&](const auto& task) {
    CpuContext cpu;
    out.fill(9);
    run(cpu, task);
    for (size_t index = 0; index < out.size(); ++index) {
      EXPECT_EQ(out[index], kExpected[index % kExpected.size()]) << in[index];
    }
  };
  for_each_simd_target([&] {
    check(kernels::CorrelateTask{from, to, &kernels::SeparableFilterTask::kOne});
    check(kernels::SeparableFilterTask{from, to});
  });
}

}  // namespace
}  // namespace stoker::testing
