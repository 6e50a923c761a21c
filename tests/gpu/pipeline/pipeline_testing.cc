#include "gpu/pipeline/pipeline_testing.h"

namespace stoker::testing {

void expect_close(const TensorList& found, const TensorList& expected, const Tolerance& tolerance) {
  EXPECT_EQ(detail::find_difference(found, expected, tolerance), "");
}

TensorList ramps(const std::vector<int64_t>& lengths, int32_t first) {
  std::vector<Tensor> samples;
  for (const int64_t length : lengths) {
    samples.push_back(Tensor::allocate(DType::Int32, {length}));
    for (int32_t& value : samples.back().mutable_view().values<int32_t>()) {
      value = first++;
    }
  }
  return TensorList(std::move(samples));
}

std::vector<int32_t> flat(const TensorList& batch) {
  std::vector<int32_t> values;
  for (const Tensor& sample : batch.to({})) {
    const std::span<const int32_t> part = sample.values<int32_t>();
    values.insert(values.end(), part.begin(), part.end());
  }
  return values;
}

}  // namespace stoker::testing
