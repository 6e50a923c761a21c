#include <stoker/kernels/elementwise/evaluate.h>

#include <support/errors.h>
#include <support/simd_targets.h>
#include <support/strided_tensor.h>

#include <cmath>
#include <cstring>

namespace stoker::kernels {
namespace {

using testing::for_each_element;
using testing::for_each_simd_target;
using testing::throws;

/// Random bits, next to a page that cannot be touched.
struct Tensor {
  Tensor(DType dtype, const Shape& shape, Rng& rng)
      : memory(shape, dense_strides(shape, size_of(dtype)), size_of(dtype), rng),
        view{memory.origin(), dtype, shape} {}

  /// The bits of the element that is broadcast to `position`.
  uint64_t bits_at(const Coordinates& position) const {
    int64_t index = 0;
    for (int axis = 0; axis < view.shape.rank(); ++axis) {
      const int64_t extent = view.shape[axis];
      index = index * extent + position[axis + position.rank() - view.shape.rank()] % extent;
    }
    uint64_t bits = 0;
    std::memcpy(&bits, view.data + index * size_of(view.dtype), size_of(view.dtype));
    return bits;
  }

  testing::StridedTensor memory;
  TensorView view;
};

std::vector<DType> all_dtypes() {
  std::vector<DType> dtypes;
  for (const EnumName& entry : enum_names(DType{})) {
    dtypes.push_back(static_cast<DType>(entry.value));
  }
  return dtypes;
}

uint64_t wrap(uint64_t bits, DType dtype) { return bits & (~0ULL >> (64 - 8 * size_of(dtype))); }

template <class T>
T reference(Opcode opcode, T a, T b) {
  switch (opcode) {
    case Opcode::Negate:
      return -a;
    case Opcode::Add:
      return a + b;
    case Opcode::Subtract:
      return a - b;
    case Opcode::Multiply:
      return a * b;
    default:
      return a / b;
  }
}

bool same(double a, double b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

void check_operation(Opcode opcode, DType dtype, int64_t size, Rng& rng) {
  const Tensor a(dtype, {size}, rng);
  const Tensor b(dtype, {size}, rng);
  const Tensor out(dtype, {size}, rng);
  Expression expression;
  const std::array values = {expression.operand(dtype), expression.operand(dtype)};
  expression.apply(opcode, std::span(values).first(opcode == Opcode::Negate ? 1 : 2));
  CpuContext cpu;
  evaluate(cpu, expression, std::array<ConstTensorView, 2>{a.view, b.view}, out.view);

  for (int64_t i = 0; i < size; ++i) {
    if (dtype == DType::Bool) {
      ASSERT_EQ(out.bits_at({i}), a.bits_at({i}) != 0 && b.bits_at({i}) != 0 ? 1U : 0U);
    } else if (is_integer(dtype)) {
      ASSERT_EQ(out.bits_at({i}), wrap(reference(opcode, a.bits_at({i}), b.bits_at({i})), dtype));
    } else {
      // One operation in float64 rounds to float32 as the operation in float32 would.
      const double exact = reference(opcode, a.view.get<double>(i), b.view.get<double>(i));
      ASSERT_PRED2(same, out.view.get<double>(i),
                   dtype == DType::Float32 ? static_cast<float>(exact) : exact);
    }
  }
}

TEST(Evaluate, EveryOperationMatchesScalarArithmetic) {
  for_each_simd_target([] {
    Rng rng(1, 0);
    for (const int64_t size : {1, 7, 64, 333}) {
      check_operation(Opcode::Multiply, DType::Bool, size, rng);
      for (const DType dtype : all_dtypes()) {
        SCOPED_TRACE(concat(size, " of ", dtype));
        const bool is_real = dtype == DType::Float32 || dtype == DType::Float64;
        for (const Opcode op : {Opcode::Negate, Opcode::Add, Opcode::Subtract, Opcode::Multiply}) {
          if (is_real || is_integer(dtype)) {
            check_operation(op, dtype, size, rng);
          }
        }
        if (is_real) {
          check_operation(Opcode::Divide, dtype, size, rng);
        }
      }
    }
  });
}

void check_conversion(DType from, DType to, Rng& rng) {
  constexpr int64_t kSize = 203;
  const Tensor in(from, {kSize}, rng);
  const Tensor out(to, {kSize}, rng);
  Expression expression;
  expression.convert(expression.operand(from), to);
  CpuContext cpu;
  evaluate(cpu, expression, std::array<ConstTensorView, 1>{in.view}, out.view);

  for (int64_t i = 0; i < kSize; ++i) {
    if (from == to) {
      ASSERT_EQ(out.bits_at({i}), in.bits_at({i}));
    } else if (from == DType::Bool) {
      ASSERT_EQ(out.view.get<int>(i), in.bits_at({i}) != 0 ? 1 : 0);
    } else if (is_integer(to)) {
      const uint64_t extended =
          is_unsigned_integer(from) ? in.bits_at({i}) : in.view.get<int64_t>(i);
      ASSERT_EQ(out.bits_at({i}), wrap(extended, to));
    } else {
      double expected = to == DType::Float64 ? in.view.get<double>(i) : in.view.get<float>(i);
      if (to == DType::Float16) {
        expected = convert<double>(convert<Float16>(expected));
      } else if (to == DType::BFloat16) {
        expected = convert<double>(convert<BFloat16>(expected));
      }
      ASSERT_PRED2(same, out.view.get<double>(i), expected);
    }
  }
}

TEST(Evaluate, EveryConversionMatchesAScalarCast) {
  for_each_simd_target([] {
    Rng rng(2, 0);
    for (const DType from : all_dtypes()) {
      for (const DType to : all_dtypes()) {
        SCOPED_TRACE(concat(from, " to ", to));
        if (is_floating(to) || from == to || (is_integer(to) && !is_floating(from))) {
          check_conversion(from, to, rng);
        }
      }
    }
  });
}

/// Mostly short axes, with enough elements for several tiles.
Shape random_shape(Rng& rng) {
  constexpr std::array<int64_t, 12> kExtents = {1, 1, 2, 2, 3, 3, 4, 5, 17, 70, 301, 2500};
  Shape shape;
  for (uint64_t rank = rng.below(kMaxRank + 1); rank > 0; --rank) {
    const int64_t extent = kExtents[rng.below(kExtents.size())];
    if (shape.volume() * extent <= 12000) {
      shape.insert(static_cast<int>(rng.below(shape.rank() + 1)), extent);
    }
  }
  return shape;
}

Shape random_operand_shape(const Shape& result, Rng& rng) {
  const int first = rng.below(3) == 0 ? static_cast<int>(rng.below(result.rank() + 1)) : 0;
  Shape shape = result.slice(first, result.rank());
  for (int64_t& extent : shape) {
    extent = rng.below(5) < 2 ? 1 : extent;
  }
  return shape;
}

TEST(Evaluate, AChainOverBroadcastOperandsMatchesElementByElement) {
  for_each_simd_target([] {
    Rng rng(3, 0);
    CpuContext cpu;
    const auto random_dtype = [&] { return static_cast<DType>(rng.below(4)); };  // Unsigned.
    for (int round = 0; round < 150; ++round) {
      const Tensor out(random_dtype(), random_shape(rng), rng);
      const Tensor a(random_dtype(), random_operand_shape(out.view.shape, rng), rng);
      const Tensor b(random_dtype(), random_operand_shape(out.view.shape, rng), rng);
      const Tensor c(random_dtype(), random_operand_shape(out.view.shape, rng), rng);
      SCOPED_TRACE(concat(a.view.shape, b.view.shape, c.view.shape, " to ", out.view.shape));

      Expression expression;
      const auto operand = [&](const Tensor& tensor) {
        return expression.convert(expression.operand(tensor.view.dtype), out.view.dtype);
      };
      const auto sum = expression.apply(Opcode::Add, std::array{operand(a), operand(b)});
      const auto product = expression.apply(Opcode::Multiply, std::array{sum, sum});
      expression.apply(Opcode::Subtract, std::array{product, operand(c)});
      evaluate(cpu, expression, std::array<ConstTensorView, 3>{a.view, b.view, c.view}, out.view);

      int64_t wrong = 0;
      for_each_element(out.view.shape, [&](const Coordinates& at) {
        const uint64_t total = a.bits_at(at) + b.bits_at(at);
        wrong += out.bits_at(at) != wrap(total * total - c.bits_at(at), out.view.dtype) ? 1 : 0;
      });
      ASSERT_EQ(wrong, 0);
      ASSERT_EQ(cpu.scratchpad().used(), 0U);
    }
  });
}

Expression difference(DType dtype) {
  Expression expression;
  expression.apply(Opcode::Subtract,
                   std::array{expression.operand(dtype), expression.operand(dtype)});
  return expression;
}

TEST(Evaluate, WorksInPlaceAndInLittleMemory) {
  std::vector<int32_t> values(300000);
  std::iota(values.begin(), values.end(), 0);
  const std::array<int32_t, 3> offsets = {0, 1, 2};
  const TensorView out{reinterpret_cast<std::byte*>(values.data()), DType::Int32, {100000, 3}};
  const ConstTensorView second{std::as_bytes(std::span(offsets)).data(), DType::Int32, {3}};
  CpuContext cpu;
  evaluate(cpu, difference(DType::Int32), std::array<ConstTensorView, 2>{out, second}, out);
  for (size_t i = 0; i < values.size(); ++i) {
    ASSERT_EQ(values[i], static_cast<int32_t>(i / 3 * 3));
  }
  EXPECT_LT(cpu.scratchpad().high_water_mark(), 64U << 10);
}

TEST(Evaluate, ChecksShapesAndTypesBeforeTouchingMemory) {
  CpuContext cpu;
  const auto run = [&](const Shape& first, const Shape& result, DType dtype) {
    const std::array<ConstTensorView, 2> operands = {
        {{nullptr, dtype, first}, {nullptr, dtype, {}}}};
    evaluate(cpu, difference(DType::Int8), operands, {nullptr, DType::Int8, result});
  };
  EXPECT_NO_THROW(run({1, 3}, {0, 3}, DType::Int8));
  EXPECT_THAT([&] { run({2, 3}, {1, 3}, DType::Int8); }, throws<ArgumentError>("(2, 3)", "(1, 3)"));
  EXPECT_THAT([&] { run({3}, {3}, DType::UInt8); }, throws<InternalError>("types"));
}

TEST(Expression, RefusesStepsThatHaveNoLoop) {
  Expression expression;
  const auto integer = expression.operand(DType::Int32);
  const auto real = expression.operand(DType::Float32);
  EXPECT_THROW(expression.apply(Opcode::Add, std::array{integer, real}), InternalError);
  EXPECT_THROW(expression.apply(Opcode::Divide, std::array{integer, integer}), InternalError);
  EXPECT_THROW(expression.apply(Opcode::Add, std::array{real}), InternalError);
  EXPECT_THROW(expression.convert(real, DType::Int32), InternalError);
  EXPECT_THROW(expression.convert(integer, DType::Bool), InternalError);
}

}  // namespace
}  // namespace stoker::kernels
