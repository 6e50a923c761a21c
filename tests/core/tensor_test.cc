#include <stoker/core/layout.h>
#include <stoker/core/tensor_view.h>

#include "support/errors.h"

#include <vector>

namespace stoker {
namespace {

using testing::throws;

constexpr float kInfinity = std::numeric_limits<float>::infinity();

TEST(Shape, VolumeRefusesWhatCannotBeAddressed) {
  EXPECT_EQ(Shape{}.volume(), 1);
  EXPECT_EQ((Shape{2, 3, 4}).volume(), 24);
  EXPECT_EQ((Shape{2, 0, 4}).volume(), 0);
  EXPECT_THAT(([] { Shape{1LL << 40, 0, 1LL << 40}.volume(); }), throws<ArgumentError>("2^56"));
  EXPECT_THAT(([] { Shape{2, -3}.volume(); }), throws<ArgumentError>("(2, -3)", "negative"));
  EXPECT_THAT([] { Shape::filled(10, 1); }, throws<ArgumentError>("10 axes", "at most 8"));
}

TEST(Shape, InsertsAndErasesAxes) {
  Shape shape{2, 3};
  shape.insert(1, 7);
  shape.push_back(9);
  shape.erase(0);
  EXPECT_EQ(to_string(shape), "(7, 3, 9)");
  EXPECT_EQ(to_string(shape.slice(1, 2)), "(3,)");
}

TEST(Layout, FindsAxesAndRefusesOddNames) {
  EXPECT_EQ(Layout("HWC").find('C'), 2);
  EXPECT_EQ(Layout("HWC").find('D'), -1);
  EXPECT_THAT([] { return Layout("H W"); }, throws<ArgumentError>("ASCII"));
  EXPECT_THAT([] { return Layout("ABCDEFGHIJ"); }, throws<ArgumentError>("10 axes"));
}

TEST(StridedView, CropsAndFlipsWithoutCopying) {
  std::vector<int16_t> values{0, 1, 2, 3, 4, 5};
  const TensorView dense{reinterpret_cast<std::byte*>(values.data()), DType::Int16, {2, 3}};
  const StridedView view = StridedView(dense).crop({{1, 1}, {1, 2}}).flip(1);
  EXPECT_EQ(view.data, reinterpret_cast<std::byte*>(&values[5]));
  EXPECT_EQ(view.strides, (Strides{6, -2}));
  EXPECT_THAT([&] { dense.values<float>(); }, throws<ArgumentError>("float32", "int16"));
}

TEST(TensorView, ReadsAnyNonzeroBoolByteAsTrue) {
  const std::byte stored{255};
  EXPECT_EQ((ConstTensorView{&stored, DType::Bool}).get<int>(0), 1);
}

TEST(DType, MapsEachTypeBothWays) {
  for (const EnumName& entry : enum_names(DType{})) {
    const auto dtype = static_cast<DType>(entry.value);
    EXPECT_EQ(visit_dtype(dtype, []<class T>() { return dtype_of<T>; }), dtype) << entry.name;
  }
}

TEST(Convert, RoundsHalfAwayFromZeroThenSaturates) {
  EXPECT_EQ(convert<int8_t>(2.5F), 3);
  EXPECT_EQ(convert<int8_t>(-2.5F), -3);
  EXPECT_EQ(convert<int8_t>(0.49999997F), 0);
  EXPECT_EQ(convert<uint8_t>(300), 255);
  EXPECT_EQ(convert<uint8_t>(-1), 0);
  EXPECT_EQ(convert<int32_t>(3e9F), INT32_MAX);
  EXPECT_EQ(convert<int64_t>(-kInfinity), INT64_MIN);
  EXPECT_EQ(convert<int64_t>(UINT64_MAX), INT64_MAX);
  EXPECT_EQ(convert<int32_t>(std::nanf("")), 0);
}

TEST(Float16, DecodesEveryValueAndRoundsEveryTieToEven) {
  const auto value_of = [](int bits) {
    const int exponent = bits >> 10;
    return std::ldexp((bits & 1023) + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25);
  };
  for (int bits = 0; bits < 0x7c00; ++bits) {
    const auto half = std::bit_cast<Float16>(static_cast<uint16_t>(bits));
    ASSERT_EQ(static_cast<float>(half), value_of(bits));
    const double tie = (value_of(bits) + value_of(bits + 1)) / 2;
    ASSERT_EQ(convert<Float16>(tie).bits, bits + (bits & 1));
    ASSERT_EQ(convert<Float16>(std::nextafter(tie, 0.0)).bits, bits);
    ASSERT_EQ(convert<Float16>(-std::nextafter(tie, 1e9)).bits, 0x8000 + bits + 1);
  }
  EXPECT_EQ(static_cast<float>(convert<Float16>(1e300)), kInfinity);
  EXPECT_TRUE(std::isnan(static_cast<float>(Float16(std::nanf("")))));
}

TEST(BFloat16, RoundsTiesToEven) {
  EXPECT_EQ(static_cast<float>(BFloat16(257.0F)), 256);
  EXPECT_EQ(static_cast<float>(BFloat16(259.0F)), 260);
  EXPECT_TRUE(std::isnan(static_cast<float>(BFloat16(std::bit_cast<float>(0x7f800001U)))));
}

TEST(Text, SuggestsOnlyNamesThatAreClose) {
  const std::vector<std::string> names{"resize_shorter", "resize_longer", "size", "std"};
  EXPECT_EQ(nearest_name("resize_shoter", names), "resize_shorter");
  EXPECT_EQ(nearest_name("szie", names), "size");
  EXPECT_EQ(nearest_name("stddev", names), "std");
  EXPECT_EQ(nearest_name("banana", names), "");
  EXPECT_EQ(concat("x ", 0.1F, ' ', std::vector{1, 2}, ' ', DType::Float32),
            "x 0.1 [1, 2] float32");
}

}  // namespace
}  // namespace stoker
