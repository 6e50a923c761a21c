// Each operation on each type, over values from 1 to 100, scaled down where its domain is smaller.

#include <stoker/core/random.h>
#include <stoker/kernels/elementwise/evaluate.h>

#include <benchmark/benchmark.h>

namespace stoker::kernels {
namespace {

struct Case {
  const char* name;
  Opcode opcode;
  size_t argument_count = 1;
  double scale = 1;
};

void apply(benchmark::State& state, const Case& operation, DType dtype) {
  const Shape shape = {224, 224, 3};
  Scratchpad memory;
  Rng rng(1, 0);
  Expression expression;
  std::vector<ConstTensorView> operands;
  std::vector<Expression::Value> values;
  while (operands.size() < operation.argument_count) {
    const TensorView tensor = memory.tensor(dtype, shape);
    for (int64_t i = 0; i < tensor.size(); ++i) {
      tensor.set(i, (1 + static_cast<double>(rng.below(99000)) / 1000) * operation.scale);
    }
    operands.emplace_back(tensor);
    values.push_back(expression.operand(dtype));
  }
  const TensorView out =
      memory.tensor(expression.dtype_at(expression.apply(operation.opcode, values)), shape);
  CpuContext cpu;
  for ([[maybe_unused]] auto iteration : state) {
    run(cpu, EvaluateTask{&expression, operands, out});
    benchmark::ClobberMemory();
  }
  state.SetItemsProcessed(state.iterations() * out.size());
}

void register_cases(std::initializer_list<Case> cases, std::initializer_list<DType> dtypes) {
  for (const Case& operation : cases) {
    for (const DType dtype : dtypes) {
      const std::string name = concat("math/", operation.name, "/", dtype);
      benchmark::RegisterBenchmark(name.c_str(), apply, operation, dtype);
    }
  }
}

[[maybe_unused]] const bool kRegistered = [] {
  using enum Opcode;
  using enum DType;
  register_cases({{"divide", Divide, 2},
                  {"remainder", Remainder, 2},
                  {"power", Power, 2, 0.1},
                  {"minimum", Minimum, 2},
                  {"equal", Equal, 2},
                  {"less", Less, 2}},
                 {UInt8, Int16, Int32, UInt32, Int64, Float32, Float64});
  register_cases({{"and", And, 2}}, {Bool, UInt8, Int32});
  register_cases({{"abs", Absolute}}, {Int8, Int32, Float32});
  register_cases({{"atan2", Atan2, 2},
                  {"floor", Floor},
                  {"sqrt", Sqrt},
                  {"rsqrt", Rsqrt},
                  {"cbrt", Cbrt},
                  {"exp", Exp, 1, 0.1},
                  {"log", Log},
                  {"log2", Log2},
                  {"log10", Log10},
                  {"sin", Sin},
                  {"cos", Cos},
                  {"tan", Tan},
                  {"asin", Asin, 1, 0.01},
                  {"acos", Acos, 1, 0.01},
                  {"atan", Atan},
                  {"sinh", Sinh, 1, 0.1},
                  {"cosh", Cosh, 1, 0.1},
                  {"tanh", Tanh},
                  {"asinh", Asinh},
                  {"acosh", Acosh},
                  {"atanh", Atanh, 1, 0.01}},
                 {Float32, Float64});
  return true;
}();

}  // namespace
}  // namespace stoker::kernels
