// Reductions and normalization of about 150,000 elements in cache, over each kind of axis. The rate
// is of input elements.

#include <stoker/kernels/normalize/normalize.h>
#include <stoker/kernels/reduce/reduce.h>

#include <benchmark/benchmark.h>

namespace stoker::kernels {
namespace {

TensorView ramp(Scratchpad& memory, DType dtype, const Shape& shape) {
  const TensorView tensor = memory.tensor(dtype, shape);
  for (int64_t i = 0, size = shape.volume(); i < size; ++i) {
    tensor.set(i, i % 101);
  }
  return tensor;
}

template <class Kernel>
void measure(benchmark::State& state, const Shape& shape, const Kernel& kernel) {
  CpuContext cpu;
  for ([[maybe_unused]] auto iteration : state) {
    kernel(cpu);
    benchmark::ClobberMemory();
  }
  state.SetItemsProcessed(state.iterations() * shape.volume());
}

void run_reduce(benchmark::State& state, Reduction reduction, DType dtype, const Shape& shape,
                const Shape& axes) {
  Scratchpad memory;
  DType out_dtype = reduction == Reduction::Max ? dtype : DType::Float32;
  out_dtype = reduction == Reduction::Sum && is_integer(dtype) ? DType::Int64 : out_dtype;
  const ReduceTask task{reduction, ramp(memory, dtype, shape),
                        ramp(memory, out_dtype, kept_shape(shape, axes))};
  measure(state, shape, [&](CpuContext& cpu) { run(cpu, task); });
}

void run_normalize(benchmark::State& state, DType dtype, const Shape& shape, const Shape& axes) {
  Scratchpad memory;
  const ConstTensorView in = ramp(memory, dtype, shape);
  const TensorView out = ramp(memory, DType::Float32, shape);
  const NormalizeTask task{{&in, 1}, {&out, 1}, kept_shape(shape, axes)};
  measure(state, shape, [&](CpuContext& cpu) { run(cpu, task); });
}

void add_cases(DType dtype, const Shape& shape, const Shape& axes) {
  const std::string name = concat("/", dtype, shape, " over ", axes);
  for (const auto& [title, reduction] :
       {std::pair{"sum", Reduction::Sum}, std::pair{"max", Reduction::Max},
        std::pair{"rms", Reduction::RootMeanSquare}}) {
    benchmark::RegisterBenchmark(concat("reduce_", title, name).c_str(), run_reduce, reduction,
                                 dtype, shape, axes);
  }
  benchmark::RegisterBenchmark(concat("standardize", name).c_str(), run_normalize, dtype, shape,
                               axes);
}

[[maybe_unused]] const bool kRegistered = [] {
  const Shape hwc = {224, 224, 3};
  const Shape chw = {3, 224, 224};
  for (const DType dtype : {DType::UInt8, DType::Float32}) {
    for (const int64_t channels : {1, 2, 4, 5, 8, 16, 21, 31, 33, 64, 257}) {
      add_cases(dtype, {150000 / channels, channels}, {0});
      add_cases(dtype, {150000 / channels, channels}, {1});
    }
    for (const Shape& axes : {Shape{0, 1, 2}, {0, 1}, {0, 2}, {0}, {1}, {2}}) {
      add_cases(dtype, hwc, axes);
    }
    add_cases(dtype, chw, {0});
    add_cases(dtype, chw, {1, 2});
    add_cases(dtype, {25000, 2, 3}, {1});
    add_cases(dtype, {28, 8, 28, 8, 3}, {1, 3});
  }
  for (const DType dtype : {DType::Bool, DType::Int16, DType::Int32, DType::UInt32, DType::Int64,
                            DType::Float16, DType::BFloat16, DType::Float64}) {
    add_cases(dtype, hwc, {0, 1});
    add_cases(dtype, chw, {1, 2});
  }
  return true;
}();

}  // namespace
}  // namespace stoker::kernels
