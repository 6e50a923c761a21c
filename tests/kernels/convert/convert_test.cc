#include <stoker/kernels/convert/convert.h>

#include <stoker/core/random.h>

#include <support/simd_targets.h>

#include <cstring>
#include <vector>

namespace stoker::kernels {
namespace {

using Bytes = std::vector<std::byte>;
using testing::for_each_simd_target;

TensorView view_of(Bytes& bytes, DType dtype) {
  return {bytes.data(), dtype, {std::ssize(bytes) / size_of(dtype)}};
}

// Ties and limits of every dtype with their neighbours, then arbitrary bits.
Bytes hard_values(DType dtype) {
  std::vector<double> values = {0, NAN, INFINITY, 0.49999997, 1.5, 2.5, 65504, 65519, 65520};
  for (int exponent = -26; exponent <= 65; ++exponent) {
    const double power = std::ldexp(1.0, exponent);
    for (const double offset : {0.0, -1.0, 1.0, -0.5, 0.5}) {
      values.push_back(power + offset);
    }
    for (const double fraction : {-0x1p-24, 0x1p-8, 0x3p-8, 0x1p-11, 0x3p-11, 0x1p-11 + 0x1p-40}) {
      values.push_back(power * (1 + fraction));
    }
  }
  const int64_t random_count = dtype == DType::Bool ? 0 : 1501;
  Bytes bytes((2 * values.size() + random_count) * size_of(dtype));
  Rng rng(1, 0);
  std::ranges::generate(bytes, [&] { return static_cast<std::byte>(rng.next_u32()); });
  int64_t index = 0;
  for (const double value : values) {
    view_of(bytes, dtype).set(index++, value);
    view_of(bytes, dtype).set(index++, -value);
  }
  return bytes;
}

// Compares with the scalar conversion, and checks that the element after the run is left alone.
void check_run(const ConstTensorView& in, DType out_dtype) {
  const int64_t size = size_of(out_dtype);
  Bytes actual((in.size() + 1) * size, std::byte{1});
  Bytes expected = actual;
  const TensorView reference = view_of(expected, out_dtype);
  visit_dtype(out_dtype, [&]<class Out>() {
    for (int64_t index = 0; index < in.size(); ++index) {
      reinterpret_cast<Out*>(reference.data)[index] = in.get<Out>(index);
    }
  });
  convert(in.data, in.dtype, actual.data(), out_dtype, in.size());
  for (int64_t index = 0; index <= in.size(); ++index) {
    if (std::memcmp(&actual[index * size], &expected[index * size], size) != 0) {
      const auto value = view_of(actual, out_dtype).get<double>(index);
      ASSERT_TRUE(std::isnan(value) && std::isnan(reference.get<double>(index)))
          << concat(in.dtype, " to ", out_dtype, " at ", index, " of ", in.size(), ": ", value,
                    " is not ", reference.get<double>(index));
    }
  }
}

TEST(Convert, EveryPairOfDTypesMatchesTheScalarConversion) {
  for (const EnumName& from : enum_names(DType{})) {
    const auto in_dtype = static_cast<DType>(from.value);
    Bytes bytes = hard_values(in_dtype);
    for_each_simd_target([&] {
      for (const EnumName& to : enum_names(DType{})) {
        check_run(view_of(bytes, in_dtype), static_cast<DType>(to.value));
        for (const int64_t count : {0, 1, 3, 4, 7, 8, 15, 16, 17}) {
          check_run({bytes.data(), in_dtype, {count}}, static_cast<DType>(to.value));
        }
      }
    });
  }
}

TEST(Convert, EveryHalfWidens) {
  Bytes bytes(2 << 16);
  for (int bits = 0; bits < (1 << 16); ++bits) {
    view_of(bytes, DType::UInt16).set(bits, bits);
  }
  for_each_simd_target([&] {
    check_run(view_of(bytes, DType::Float16), DType::Float32);
    check_run(view_of(bytes, DType::BFloat16), DType::Float32);
  });
}

TEST(Convert, KeepsIntegersThatFloatsCannotHold) {
  const int64_t in[] = {(int64_t{1} << 62) + 1, -1, 16777217};
  uint64_t out[3];
  convert(in, DType::Int64, out, DType::UInt64, 3);
  EXPECT_EQ(out[0], (uint64_t{1} << 62) + 1);
  EXPECT_EQ(out[1], 0U);
  EXPECT_EQ(out[2], 16777217U);
}

TEST(Convert, FollowsStrides) {
  const int32_t in[] = {1, 2, 3, 4, 5, 6};
  const StridedView matrix =
      ConstTensorView{reinterpret_cast<const std::byte*>(in), DType::Int32, {2, 3}};
  std::vector<float> out(4);
  const TensorView out_view{reinterpret_cast<std::byte*>(out.data()), DType::Float32, {2, 2}};
  convert(matrix.crop({{0, 1}, {2, 2}}), out_view);
  EXPECT_EQ(out, (std::vector<float>{2, 3, 5, 6}));
  convert(matrix.flip(1).crop({{0, 1}, {2, 2}}), out_view);
  EXPECT_EQ(out, (std::vector<float>{2, 1, 5, 4}));
}

}  // namespace
}  // namespace stoker::kernels
