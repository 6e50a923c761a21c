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

bool same(double a, double b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

using Integer = __int128;

Integer integer_at(const Tensor& tensor, int64_t index) {
  const DType dtype = tensor.view.dtype;
  if (dtype == DType::Bool) {
    return tensor.bits_at({index}) != 0 ? 1 : 0;
  }
  return is_unsigned_integer(dtype) ? Integer{tensor.bits_at({index})}
                                    : Integer{tensor.view.get<int64_t>(index)};
}

template <class T>
T reference(Opcode opcode, T a, T b) {
  switch (opcode) {
    case Opcode::Negate:
      return -a;
    case Opcode::Absolute:
      return a < 0 ? -a : a + 0;
    case Opcode::Add:
      return a + b;
    case Opcode::Subtract:
      return a - b;
    case Opcode::Multiply:
      return a * b;
    case Opcode::Minimum:
      return std::isnan(static_cast<double>(a)) || a < b ? a : b;
    case Opcode::Maximum:
      return std::isnan(static_cast<double>(a)) || a > b ? a : b;
    case Opcode::Equal:
      return a == b;
    case Opcode::Less:
      return a < b;
    case Opcode::LessEqual:
      return a <= b;
    default:
      return a / b;
  }
}

uint64_t wrapping_power(uint64_t base, uint64_t exponent) {
  return exponent == 0 ? 1
                       : wrapping_power(base * base, exponent / 2) * (exponent % 2 == 1 ? base : 1);
}

Integer integer_reference(Opcode opcode, Integer a, Integer b) {
  switch (opcode) {
    case Opcode::CapToInt64:
      return a > INT64_MAX ? INT64_MAX : a;
    case Opcode::Multiply:
      return static_cast<uint64_t>(a) * static_cast<uint64_t>(b);
    case Opcode::Remainder:
      return a % b;
    case Opcode::Power:
      return b < 0 && a != 1 && a != -1 ? 0 : wrapping_power(a, b < 0 ? -b : b);
    case Opcode::Not:
      return ~a;
    case Opcode::And:
      return a & b;
    case Opcode::Or:
      return a | b;
    case Opcode::Xor:
      return a ^ b;
    default:
      return reference(opcode, a, b);
  }
}

/// Random bits are seldom equal, small or extreme.
void plant_hard_values(const Tensor& tensor, bool allows_zero, Rng& rng) {
  constexpr std::array<double, 8> kHard = {-1e30, -1, 0, 1, 2, 3, 1e30, NAN};
  for (int64_t i = 0; i < tensor.view.size(); ++i) {
    if (rng.below(2) == 0) {
      tensor.view.set(i, kHard[rng.below(kHard.size())]);
    }
    if (!allows_zero && tensor.bits_at({i}) == 0) {
      tensor.view.set(i, 7);
    }
  }
}

void check_operation(Opcode opcode, DType first, DType second, int64_t size, Rng& rng) {
  SCOPED_TRACE(concat("opcode ", static_cast<int>(opcode), ", ", size, " of ", first, second));
  Expression expression;
  const std::array values = {expression.operand(first), expression.operand(second)};
  const bool is_unary = opcode <= Opcode::Absolute || opcode == Opcode::Not;
  const DType dtype =
      expression.dtype_at(expression.apply(opcode, std::span(values).first(is_unary ? 1 : 2)));
  const Tensor a(first, {size}, rng);
  const Tensor b(second, {size}, rng);
  const Tensor out(dtype, {size}, rng);
  plant_hard_values(a, opcode != Opcode::Power, rng);
  plant_hard_values(b, opcode != Opcode::Divide && opcode != Opcode::Remainder, rng);
  CpuContext cpu;
  run(cpu, EvaluateTask{&expression, std::array<ConstTensorView, 2>{a.view, b.view}, out.view});

  for (int64_t i = 0; i < size; ++i) {
    if (is_floating(first)) {
      // One operation in float64 rounds to float32 as the operation in float32 would.
      const double exact = reference(opcode, a.view.get<double>(i), b.view.get<double>(i));
      ASSERT_PRED2(same, out.view.get<double>(i),
                   dtype == DType::Float32 ? static_cast<float>(exact) : exact);
    } else {
      const Integer exact = integer_reference(opcode, integer_at(a, i), integer_at(b, i));
      ASSERT_EQ(out.bits_at({i}), wrap(dtype == DType::Bool ? exact & 1 : exact, dtype));
    }
  }
}

TEST(Evaluate, EveryOperationMatchesScalarArithmetic) {
  using enum Opcode;
  for_each_simd_target([] {
    Rng rng(1, 0);
    const auto check = [&](std::initializer_list<Opcode> opcodes, DType first, DType second) {
      for (const Opcode opcode : opcodes) {
        for (const int64_t size : {1, 7, 64, 333}) {
          check_operation(opcode, first, second, size, rng);
        }
      }
    };
    for (const DType dtype : all_dtypes()) {
      if (is_integer(dtype) || dtype == DType::Float32 || dtype == DType::Float64) {
        check({Negate, Add, Subtract, Multiply, Divide}, dtype, dtype);
        check({Minimum, Maximum, Equal, Less, LessEqual}, dtype, dtype);
        if (!is_unsigned_integer(dtype)) {
          check({Absolute}, dtype, dtype);
        }
      }
      if (is_integer(dtype)) {
        check({Remainder, Power}, dtype, dtype);
      }
      if (!is_floating(dtype)) {
        check({Not, And, Or, Xor}, dtype, dtype);
      }
    }
    check({Equal, Less, LessEqual, CapToInt64}, DType::UInt64, DType::Int64);
    check({Equal, Less, LessEqual}, DType::Int64, DType::UInt64);
  });
}

void check_conversion(DType from, DType to, Rng& rng) {
  constexpr int64_t kSize = 203;
  const Tensor in(from, {kSize}, rng);
  const Tensor out(to, {kSize}, rng);
  Expression expression;
  expression.convert(expression.operand(from), to);
  CpuContext cpu;
  run(cpu, EvaluateTask{&expression, std::array<ConstTensorView, 1>{in.view}, out.view});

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
      run(cpu, EvaluateTask{&expression, std::array<ConstTensorView, 3>{a.view, b.view, c.view},
                            out.view});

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
  const Expression expression = difference(DType::Int32);
  run(cpu, EvaluateTask{&expression, std::array<ConstTensorView, 2>{out, second}, out});
  for (size_t i = 0; i < values.size(); ++i) {
    ASSERT_EQ(values[i], static_cast<int32_t>(i / 3 * 3));
  }
  EXPECT_LT(cpu.scratchpad().high_water_mark(), 64U << 10);
}

TEST(Evaluate, ALargeTensorIsSplitIntoParts) {
  struct CountingContext : CpuContext {
    void parallel_for(int64_t count, Part part) override {
      parts = count;
      CpuContext::parallel_for(count, part);
    }
    int64_t parts = 0;
  } cpu;
  Rng rng(4, 0);
  const Tensor a(DType::Int64, {7, 1, 5003}, rng);
  const Tensor b(DType::Int64, {19, 1}, rng);
  const Tensor out(DType::Int64, {7, 19, 5003}, rng);
  const Expression expression = difference(DType::Int64);
  run(cpu, EvaluateTask{&expression, std::array<ConstTensorView, 2>{a.view, b.view}, out.view});
  EXPECT_GT(cpu.parts, 1);
  int64_t wrong = 0;
  for_each_element(out.view.shape, [&](const Coordinates& at) {
    wrong += out.bits_at(at) != a.bits_at(at) - b.bits_at(at) ? 1 : 0;
  });
  EXPECT_EQ(wrong, 0);
}

TEST(Evaluate, ChecksShapesAndTypesBeforeTouchingMemory) {
  CpuContext cpu;
  const auto run = [&](const Shape& first, const Shape& result, DType dtype) {
    const std::array<ConstTensorView, 2> operands = {
        {{nullptr, dtype, first}, {nullptr, dtype, {}}}};
    const Expression expression = difference(DType::Int8);
    kernels::run(cpu, EvaluateTask{&expression, operands, {nullptr, DType::Int8, result}});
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
  EXPECT_THROW(expression.apply(Opcode::Atan2, std::array{integer, integer}), InternalError);
  EXPECT_THROW(expression.apply(Opcode::Add, std::array{real}), InternalError);
  EXPECT_THROW(expression.convert(real, DType::Int32), InternalError);
  EXPECT_THROW(expression.convert(integer, DType::Bool), InternalError);
}

}  // namespace
}  // namespace stoker::kernels
