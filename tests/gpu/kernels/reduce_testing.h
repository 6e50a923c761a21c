#pragma once

#include <stoker/core/random.h>

#include <cmath>

#include "gpu/support/gpu_test.h"
#include "kernels/reduce/reduce_testing.h"

namespace stoker::testing {

/// For tests of reductions, with tensors on the host.
class GpuGroupTest : public GpuTest {
 protected:
  /// Integers and bools of any bits, and floats from -100 to 100.
  TensorView noise(DType dtype, const Shape& shape) {
    const TensorView values = cpu.scratchpad().tensor(dtype, shape);
    if (is_floating(dtype)) {
      for (int64_t index = 0, size = values.size(); index < size; ++index) {
        values.set(index, rng.uniform(-100, 100));
      }
    } else {
      std::ranges::generate(values.bytes(), [&] { return static_cast<std::byte>(rng.below(256)); });
    }
    return values;
  }

  /// Copies of tensors of one dtype, back to back on the device.
  std::vector<TensorView> upload_batch(std::span<const ConstTensorView> batch) {
    int64_t total = 0;
    for (const ConstTensorView& sample : batch) {
      total += sample.size();
    }
    const TensorView joined = cpu.scratchpad().tensor(batch[0].dtype, {total});
    std::byte* next = joined.data;
    for (const ConstTensorView& sample : batch) {
      next = std::ranges::copy(sample.bytes(), next).out;
    }
    next = tensors.upload(joined, random_skew()).data;
    std::vector<TensorView> copies;
    for (const ConstTensorView& sample : batch) {
      copies.push_back({next, sample.dtype, sample.shape});
      next += sample.size_bytes();
    }
    return copies;
  }

  int64_t random_skew() { return static_cast<int64_t>(rng.below(16)); }

  /// Elements agree if they are equal, both NaN, or within `absolute + relative * |expected|`.
  void expect_close(const ConstTensorView& device, const ConstTensorView& expected, double relative,
                    double absolute) {
    const TensorView found = tensors.download(device);
    if (relative == 0 && absolute == 0 && !is_floating(expected.dtype)) {
      ASSERT_TRUE(std::ranges::equal(found.bytes(), expected.bytes()));
      return;
    }
    for (int64_t index = 0, size = expected.size(); index < size; ++index) {
      const auto got = found.get<double>(index);
      const auto wanted = expected.get<double>(index);
      if (got != wanted && !(std::isnan(got) && std::isnan(wanted))) {
        ASSERT_TRUE(std::isfinite(wanted)) << got << " at " << index;
        ASSERT_NEAR(got, wanted, absolute + relative * std::abs(wanted)) << "at " << index;
      }
    }
  }

  /// A little more than the relative step between two values of a floating `dtype`.
  static double rounding_of(DType dtype) {
    return dtype == DType::BFloat16  ? 8e-3
           : dtype == DType::Float16 ? 1e-3
           : dtype == DType::Float32 ? 1.2e-7
                                     : 1e-13;
  }

  CpuContext cpu;
  Rng rng{1, 0};
};

/// Shapes and axis masks that a GPU takes in several blocks or stages, each in a different way.
inline std::vector<std::pair<Shape, uint64_t>> staged_cases() {
  return {{{70001}, 1},           {{23501, 3}, 1},       {{17001, 4}, 1},
          {{9001, 3}, 2},         {{2, 9001}, 1},        {{137, 531}, 1},
          {{41, 1013}, 2},        {{901, 80}, 1},        {{3, 2, 9001}, 5},
          {{5, 3, 7, 2, 33}, 21}, {{4, 5, 3, 7, 3}, 10}, {{2, 3, 2, 3, 2, 3, 2, 3}, 0xaa}};
}

}  // namespace stoker::testing
