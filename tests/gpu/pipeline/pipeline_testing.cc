#include "gpu/pipeline/pipeline_testing.h"

#include <cmath>

namespace stoker::testing {
namespace {

double allowed_error(DType dtype, double expected, const Tolerance& tolerance) {
  if (!is_floating(dtype)) {
    return tolerance.integer;
  }
  const double relative = dtype == DType::BFloat16 ? 0x1p-7 : is_half(dtype) ? 0x1p-10 : 0x1p-20;
  return tolerance.absolute + relative * std::abs(expected);
}

}  // namespace

void expect_close(const TensorList& found, const TensorList& expected, const Tolerance& tolerance) {
  ASSERT_EQ(found.size(), expected.size());
  ASSERT_EQ(found.dtype(), expected.dtype());
  EXPECT_EQ(found.layout(), expected.layout());
  const TensorList left = found.to({});
  const TensorList right = expected.to({});
  for (int sample = 0; sample < left.size(); ++sample) {
    const ConstTensorView a = left[sample].view();
    const ConstTensorView b = right[sample].view();
    ASSERT_EQ(to_string(a.shape), to_string(b.shape)) << "sample " << sample;
    const auto source = [](const Tensor& tensor) {
      return tensor.source() ? *tensor.source() : "";
    };
    EXPECT_EQ(source(left[sample]), source(right[sample]));
    for (int64_t index = a.size() - 1; index >= 0; --index) {
      const auto x = a.get<double>(index);
      const auto y = b.get<double>(index);
      if (x != y && !(std::isnan(x) && std::isnan(y))) {
        ASSERT_NEAR(x, y, allowed_error(a.dtype, y, tolerance))
            << "sample " << sample << ", element " << index;
      }
    }
  }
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
