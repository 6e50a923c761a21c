#include <stoker/kernels/elementwise/broadcast.h>
#include <stoker/kernels/elementwise/program.h>

#include <numbers>

#include "gpu/kernels/elementwise_support.h"

namespace stoker::testing {
namespace {

using kernels::EvaluateTask;
using kernels::Expression;
using kernels::Opcode;
using Operands = std::vector<ConstTensorView>;

class GpuEvaluate : public ElementwiseTest {
 protected:
  static Shape result_shape(const Operands& operands) {
    Shape shape;
    for (const ConstTensorView& operand : operands) {
      shape = kernels::broadcast_shapes(shape, operand.shape);
    }
    return shape;
  }

  TensorView on_cpu(const Expression& expression, const Operands& operands) {
    const TensorView out = host.tensor(expression.steps().back().dtype, result_shape(operands));
    run(cpu, EvaluateTask{&expression, operands, out});
    return out;
  }

  /// A sample's tensors mostly share their misalignment, as in a pipeline.
  std::vector<TensorView> on_gpu(const Expression& expression, std::vector<Operands> samples) {
    std::vector<EvaluateTask> tasks;
    for (Operands& operands : samples) {
      const auto skew = static_cast<int64_t>(rng.below(40));
      for (ConstTensorView& operand : operands) {
        operand = tensors.upload(operand, rng.below(4) == 0 ? skew + 1 : skew);
      }
      tasks.push_back(
          {&expression, operands,
           tensors.allocate(expression.steps().back().dtype, result_shape(operands), skew)});
    }
    run(gpu, tasks);
    std::vector<TensorView> results;
    results.reserve(tasks.size());
    for (const EvaluateTask& task : tasks) {
      results.push_back(tensors.download(task.out));
    }
    return results;
  }

  void compare(const Expression& expression, const std::vector<Operands>& samples,
               uint64_t ulps = 0) {
    const std::vector<TensorView> results = on_gpu(expression, samples);
    for (size_t sample = 0; sample < samples.size(); ++sample) {
      EXPECT_TRUE(agree(results[sample], on_cpu(expression, samples[sample]), ulps))
          << "in sample " << sample << " of shape " << to_string(results[sample].shape);
    }
  }

  TensorView nonzero(DType dtype, const Shape& shape) {
    const TensorView tensor = hard_values(dtype, shape);
    for (int64_t index = 0; is_integer(dtype) && index < tensor.size(); ++index) {
      if (!tensor.get<bool>(index)) {
        tensor.set(index, 7);
      }
    }
    return tensor;
  }
};

/// One opcode on two operands, of which it may use only the first.
Expression single(Opcode opcode, DType first, DType last) {
  Expression expression;
  const std::array values = {expression.operand(first), expression.operand(last)};
  const bool is_unary =
      opcode <= Opcode::Absolute || opcode == Opcode::Not || opcode > Opcode::Atan2;
  expression.apply(opcode, std::span(values).first(is_unary ? 1 : 2));
  return expression;
}

bool is_valid(const std::function<void()>& build) {
  try {
    build();
    return true;
  } catch (const InternalError&) {
    return false;
  }
}

TEST_F(GpuEvaluate, EveryOpcodeOfEveryDtype) {
  int checked = 0;
  for (auto code = static_cast<int>(Opcode::CapToInt64); code <= static_cast<int>(Opcode::Atanh);
       ++code) {
    const auto opcode = static_cast<Opcode>(code);
    for (const DType dtype : all_dtypes()) {
      if (!is_valid([&] { single(opcode, dtype, dtype); })) {
        continue;
      }
      SCOPED_TRACE(concat("opcode ", code, " of ", dtype));
      const bool is_exact =
          !is_floating(dtype) ||
          (opcode <= Opcode::Rsqrt && opcode != Opcode::Power && opcode != Opcode::Atan2);
      const bool divides = opcode == Opcode::Divide || opcode == Opcode::Remainder;
      compare(single(opcode, dtype, dtype),
              {{opcode == Opcode::Power ? nonzero(dtype, {1100}) : hard_values(dtype, {1100}),
                divides ? nonzero(dtype, {1100}) : hard_values(dtype, {1100})}},
              is_exact ? 0 : 8);
      ++checked;
    }
  }
  EXPECT_EQ(checked, 207);
}

TEST_F(GpuEvaluate, ComparesAcrossSigns) {
  for (const Opcode opcode : {Opcode::Equal, Opcode::Less, Opcode::LessEqual}) {
    const TensorView a = hard_values(DType::Int64, {500});
    const TensorView b = hard_values(DType::UInt64, {500});
    compare(single(opcode, a.dtype, b.dtype), {{a, b}});
    compare(single(opcode, b.dtype, a.dtype), {{b, a}});
  }
}

TEST_F(GpuEvaluate, EveryConversionOfTensorsAndOfSingleNumbers) {
  for (const DType from : all_dtypes()) {
    for (const DType to : all_dtypes()) {
      Expression expression;
      if (from == to || !is_valid([&] { expression.convert(expression.operand(from), to); })) {
        continue;
      }
      SCOPED_TRACE(concat(from, " to ", to));
      // A further step shows the bits that storing would have cut off.
      Expression widened = expression;
      widened.convert(static_cast<int>(expression.steps().size()) - 1, DType::Float32);
      compare(expression, {{hard_values(from, {1100})}});
      compare(widened, {{hard_values(from, {60})}});
      compare(widened,
              {{hard_values(from, {})}, {hard_values(from, {1})}, {hard_values(from, {})}});
    }
  }
}

TEST_F(GpuEvaluate, WholeResultsAreExact) {
  for (const DType dtype : {DType::Float32, DType::Float64}) {
    const auto check = [&](Opcode opcode, const std::vector<double>& x, double y,
                           const std::vector<double>& expected) {
      const Operands operands = {tensor_of(dtype, x), filled(dtype, 1, y)};
      EXPECT_TRUE(
          agree(on_gpu(single(opcode, dtype, dtype), {operands})[0], tensor_of(dtype, expected)))
          << static_cast<int>(opcode);
    };
    check(Opcode::Log2, {0.125, 1, 8, 0x1p29, 0x1p100}, 0, {-3, 0, 3, 29, 100});
    check(Opcode::Log10, {1, 10, 1e3, 1e6, 1e9, 1e10}, 0, {0, 1, 3, 6, 9, 10});
    check(Opcode::Cbrt, {-27, 0, 27, 1000, 3375}, 0, {-3, 0, 3, 10, 15});
    check(Opcode::Power, {-7, 0, 3, 5, 10, 11}, 3, {-343, 0, 27, 125, 1000, 1331});
    check(Opcode::Power, {0, 4, 9, 25, 10000}, 0.5, {0, 2, 3, 5, 100});
    check(Opcode::Sin, {0, std::numbers::pi / 2}, 0, {0, 1});
    check(Opcode::Cos, {0, std::numbers::pi}, 0, {1, -1});
  }
}

TEST_F(GpuEvaluate, AnglesNearAZeroKeepTheirDigits) {
  // The first is the float64 that is nearest to a multiple of a right angle.
  std::vector angles = {0x1.6ac5b262ca1ffp849, 1e22, std::numeric_limits<double>::max(), 0.5};
  for (int root = 1; root < 100; ++root) {
    angles.push_back(root * root * root * std::numbers::pi / 2);
  }
  for (const DType dtype : {DType::Float32, DType::Float64}) {
    const TensorView x = tensor_of(dtype, angles);
    for (const Opcode opcode : {Opcode::Sin, Opcode::Cos}) {
      const TensorView expected = host.tensor(dtype, x.shape);
      for (int64_t index = 0; index < x.size(); ++index) {
        const long double angle = x.get<double>(index);
        expected.set(
            index, static_cast<double>(opcode == Opcode::Sin ? std::sin(angle) : std::cos(angle)));
      }
      EXPECT_TRUE(agree(on_gpu(single(opcode, dtype, dtype), {{x, x}})[0], expected, 3));
    }
  }
}

TEST_F(GpuEvaluate, BroadcastsInRaggedBatches) {
  for (const DType dtype : {DType::Int8, DType::UInt16, DType::Float32, DType::Int64}) {
    const Expression expression = single(Opcode::Subtract, dtype, dtype);
    std::vector<Operands> samples;
    const auto add = [&](const Shape& a, const Shape& b) {
      samples.push_back({hard_values(dtype, a), hard_values(dtype, b)});
    };
    add({0, 3}, {3});
    add({83, 71, 3}, {3});
    add({5, 71, 3}, {3});
    add({3, 1, 1}, {3, 30, 31});
    add({2, 3, 1500}, {3, 1});
    for (const int64_t channels : {29, 30, 31, 32}) {
      add({70, channels}, {channels});
    }
    add({30, 31, 3}, {30, 31, 1});
    add({}, {9000});
    add({2, 1, 2, 1, 2, 1, 2, 1}, {1, 3, 1, 3, 1, 3, 1, 3});
    for (int sample = 0; sample < 40; ++sample) {
      Shape a;
      Shape b;
      for (uint64_t axes = rng.below(6); axes > 0; --axes) {
        const auto extent = static_cast<int64_t>(1 + rng.below(6));
        a.push_back(rng.below(3) == 0 ? 1 : extent);
        b.push_back(rng.below(3) == 0 ? 1 : extent);
      }
      add(a, b.slice(static_cast<int>(rng.below(b.rank() + 1)), b.rank()));
    }
    compare(expression, samples);
    compare(expression, {samples.front(), samples.front()});
  }
}

TEST_F(GpuEvaluate, RandomGraphsThatReuseValues) {
  constexpr std::array kOpcodes = {Opcode::Add, Opcode::Subtract, Opcode::Multiply, Opcode::Minimum,
                                   Opcode::Maximum};
  constexpr std::array kDTypes = {DType::UInt8, DType::Int16, DType::Int32, DType::Float32,
                                  DType::Float64};
  for (int graph = 0; graph < 60; ++graph) {
    SCOPED_TRACE(graph);
    Expression expression;
    Operands operands;
    std::vector<Expression::Value> values;
    for (int operand = 0; operand < 4; ++operand) {
      const DType dtype = kDTypes[rng.below(3 + graph % 3)];
      operands.push_back(hard_values(dtype, operand == 0 ? Shape{} : Shape{700}));
      values.push_back(expression.operand(dtype));
    }
    for (uint64_t calls = 1 + rng.below(32); calls > 0; --calls) {
      std::array pair = {values[values.size() - 1 - rng.below(3)],
                         values[rng.below(values.size())]};
      std::swap(pair[0], pair[rng.below(2)]);
      const DType dtype = std::max(expression.dtype_at(pair[0]), expression.dtype_at(pair[1]));
      pair = {expression.convert(pair[0], dtype), expression.convert(pair[1], dtype)};
      values.push_back(expression.apply(kOpcodes[rng.below(kOpcodes.size())], pair));
    }
    compare(expression, {operands});
  }
}

/// Computes `count` values each from the one before, then uses them all again from the last.
Expression keeping(int count) {
  Expression expression;
  std::vector values = {expression.operand(DType::Int32)};
  for (int index = 0; index < count; ++index) {
    values.push_back(expression.apply(Opcode::Add, std::array{values.back(), values.front()}));
  }
  for (Expression::Value total = values.back(); !values.empty(); values.pop_back()) {
    total = expression.apply(Opcode::Xor, std::array{total, values.back()});
  }
  return expression;
}

TEST_F(GpuEvaluate, KeepsManyValuesAtOnce) {
  const Operands operands = {hard_values(DType::Int32, {2500})};
  for (const int count : {5, 10, 32}) {
    EXPECT_EQ(compile(keeping(count), {false}).slots, count);
    compare(keeping(count), {operands});
  }
  EXPECT_THAT([&] { on_gpu(keeping(60), {operands}); }, throws<ArgumentError>("too large"));
}

TEST_F(GpuEvaluate, WorksInPlace) {
  const Expression expression = single(Opcode::Subtract, DType::Int16, DType::Int16);
  const Operands given = {hard_values(DType::Int16, {3001, 3}), hard_values(DType::Int16, {3})};
  const TensorView out = tensors.upload(given[0], 5);
  const Operands operands = {out, tensors.upload(given[1])};
  run(gpu, std::array{EvaluateTask{&expression, operands, out}});
  EXPECT_TRUE(agree(tensors.download(out), on_cpu(expression, given)));
}

TEST_F(GpuEvaluate, ReportsTheFirstDivisionByZero) {
  const auto check = [&](Opcode opcode, DType dtype, double a, double b, const char* message) {
    const Operands fine = {filled(dtype, 50, 3), filled(dtype, 50, 2)};
    const TensorView left = filled(dtype, 9000, 5);
    const TensorView right = filled(dtype, 9000, 2);
    left.set(4321, a);
    right.set(4321, b);
    for (const int later : {4322, 8999}) {
      left.set(later, 0);
      right.set(later, opcode == Opcode::Power ? -1 : 0);
    }
    const Expression expression = single(opcode, dtype, dtype);
    const auto is_refused = throws<ArgumentError>(concat("by zero in ", message, ";"));
    EXPECT_THAT([&] { on_cpu(expression, {left, right}); }, is_refused);
    EXPECT_THAT([&] { on_gpu(expression, {fine, {left, right}}); }, is_refused);
  };
  check(Opcode::Divide, DType::Int8, -7, 0, "-7 // 0");
  check(Opcode::Divide, DType::UInt64, 1e30, 0, "18446744073709551615 // 0");
  check(Opcode::Remainder, DType::Int64, -0x1p40, 0, "-1099511627776 % 0");
  check(Opcode::Remainder, DType::UInt8, 0, 0, "0 % 0");
  check(Opcode::Power, DType::Int32, 0, -3, "0 ** -3");
}

TEST_F(GpuEvaluate, ReportsAnElementsFirstFaultOnly) {
  Expression expression = single(Opcode::Divide, DType::Int32, DType::Int32);
  expression.apply(Opcode::Remainder, std::array{2, 1});
  const Operands operands = {filled(DType::Int32, 3, 9), filled(DType::Int32, 3, 0)};
  EXPECT_THAT([&] { on_gpu(expression, {operands}); }, throws<ArgumentError>("9 // 0"));
}

TEST_F(GpuEvaluate, OnlyIntegerDivisionMakesTheBatchWait) {
  const Expression expression = single(Opcode::Divide, DType::Float32, DType::Float32);
  const TensorView x = tensors.upload(filled(DType::Float32, 3, 0));
  const Operands operands = {x, x};
  run(gpu, std::array{EvaluateTask{&expression, operands, x}});
  EXPECT_TRUE(gpu.take_faults().empty());
  EXPECT_TRUE(agree(tensors.download(x), filled(DType::Float32, 3, NAN)));
}

}  // namespace
}  // namespace stoker::testing
