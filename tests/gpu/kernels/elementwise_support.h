#pragma once

#include <stoker/core/random.h>
#include <stoker/kernels/elementwise/evaluate.h>

#include <cmath>
#include <cstring>

#include "gpu/support/gpu_test.h"
#include "support/errors.h"

namespace stoker::testing {

/// For kernels that are compared with the CPU's, element by element.
class ElementwiseTest : public GpuTest {
 protected:
  static std::vector<DType> all_dtypes() {
    std::vector<DType> dtypes;
    for (const EnumName& entry : enum_names(DType{})) {
      dtypes.push_back(static_cast<DType>(entry.value));
    }
    return dtypes;
  }

  /// Random bits, with many values that those seldom are: small, whole, equal or extreme.
  TensorView hard_values(DType dtype, const Shape& shape) {
    constexpr std::array kHard = {-HUGE_VAL, -3.0, -1.0,     -0.0,       0.0,
                                  1.0,       2.0,  HUGE_VAL, double{NAN}};
    const TensorView tensor = host.tensor(dtype, shape);
    for (std::byte& byte : tensor.bytes()) {
      byte = static_cast<std::byte>(rng.below(256));
    }
    for (int64_t index = 0; index < tensor.size(); ++index) {
      const uint64_t kind = rng.below(4);
      if (kind < 3) {
        tensor.set(index, kind == 0 ? kHard[rng.below(kHard.size())]
                                    : rng.uniform(-1, 1) * (kind == 1 ? 1 : 60));
      }
    }
    return tensor;
  }

  TensorView tensor_of(DType dtype, std::span<const double> values) {
    const TensorView tensor = host.tensor(dtype, {std::ssize(values)});
    for (int64_t index = 0; index < tensor.size(); ++index) {
      tensor.set(index, values[index]);
    }
    return tensor;
  }

  TensorView filled(DType dtype, int64_t size, double value) {
    return tensor_of(dtype, std::vector(size, value));
  }

  /// Whether the bits are the same, apart from a NaN's, or else within so many ulps.
  static ::testing::AssertionResult agree(const ConstTensorView& actual,
                                          const ConstTensorView& expected, uint64_t ulps = 0) {
    const int64_t bytes = size_of(expected.dtype);
    const int64_t size = expected.size();
    for (int64_t index = 0; index < size; ++index) {
      uint64_t got = 0;
      uint64_t wanted = 0;
      std::memcpy(&got, actual.data + index * bytes, bytes);
      std::memcpy(&wanted, expected.data + index * bytes, bytes);
      if (std::max(got, wanted) - std::min(got, wanted) > ulps &&
          !(std::isnan(actual.get<double>(index)) && std::isnan(expected.get<double>(index)))) {
        return ::testing::AssertionFailure()
               << "element " << index << " is " << actual.get<double>(index) << " (bits " << got
               << "), not " << expected.get<double>(index) << " (bits " << wanted << ")";
      }
    }
    return ::testing::AssertionSuccess();
  }

  Rng rng{7, 0};
  Scratchpad host;
  CpuContext cpu;
};

}  // namespace stoker::testing
