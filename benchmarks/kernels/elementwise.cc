// Arithmetic on a 224 x 224 image with each kind of broadcast. The rate is of output elements.

#include <stoker/kernels/elementwise/broadcast.h>
#include <stoker/kernels/elementwise/evaluate.h>

#include <benchmark/benchmark.h>

namespace stoker::kernels {
namespace {

void multiply(benchmark::State& state, DType input, DType result, const Shape& first,
              const Shape& second) {
  Scratchpad memory;
  const auto ones = [&](DType dtype, const Shape& shape) {
    const TensorView tensor = memory.tensor(dtype, shape);
    for (int64_t i = 0; i < shape.volume(); ++i) {
      tensor.set(i, 1);
    }
    return tensor;
  };
  const std::array<ConstTensorView, 2> operands = {ones(input, first), ones(result, second)};
  const TensorView out = ones(result, broadcast_shapes(first, second));

  Expression expression;
  const auto converted = expression.convert(expression.operand(input), result);
  expression.apply(Opcode::Multiply, std::array{converted, expression.operand(result)});
  CpuContext cpu;
  for ([[maybe_unused]] auto iteration : state) {
    run(cpu, EvaluateTask{&expression, operands, out});
    benchmark::ClobberMemory();
  }
  state.SetItemsProcessed(state.iterations() * out.size());
}

[[maybe_unused]] const bool kRegistered = [] {
  const Shape hwc = {224, 224, 3};
  const Shape chw = {3, 224, 224};
  const std::pair<Shape, Shape> shapes[] = {{hwc, hwc},
                                            {hwc, {}},
                                            {hwc, {3}},
                                            {hwc, {224, 224, 1}},
                                            {hwc, {224, 1, 3}},
                                            {hwc, {224, 1}},
                                            {chw, {3, 1, 1}},
                                            {chw, {224, 224}},
                                            {{224, 32, 21}, {224, 32, 1}},
                                            {{25000, 2, 3}, {25000, 1, 3}},
                                            {{}, {}}};
  const std::pair<DType, DType> dtypes[] = {{DType::UInt8, DType::UInt8},
                                            {DType::UInt8, DType::Float32},
                                            {DType::Float32, DType::Float32}};
  for (const auto& [input, result] : dtypes) {
    for (const auto& [first, second] : shapes) {
      const std::string name = concat("multiply/", input, first, " by ", result, second);
      benchmark::RegisterBenchmark(name.c_str(), multiply, input, result, first, second);
    }
  }
  return true;
}();

}  // namespace
}  // namespace stoker::kernels
