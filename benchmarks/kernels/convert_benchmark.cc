// Conversion between every pair of dtypes, and table lookup. The rate is of elements.

#include <stoker/kernels/convert/convert.h>
#include <stoker/kernels/lookup/lookup.h>

#include <benchmark/benchmark.h>

namespace stoker::kernels {
namespace {

constexpr int64_t kCount = 16384;

TensorView ramp(Scratchpad& memory, DType dtype, int64_t count) {
  const TensorView tensor = memory.tensor(dtype, {count});
  for (int64_t index = 0; index < count; ++index) {
    tensor.set(index, index % 200);
  }
  return tensor;
}

void convert_run(benchmark::State& state, DType from, DType to) {
  Scratchpad memory;
  const TensorView in = ramp(memory, from, kCount);
  const TensorView out = memory.tensor(to, in.shape);
  for ([[maybe_unused]] auto iteration : state) {
    convert(in.data, from, out.data, to, kCount);
    benchmark::ClobberMemory();
  }
  state.SetItemsProcessed(state.iterations() * kCount);
}

void look_up(benchmark::State& state, DType from, DType to) {
  Scratchpad memory;
  const TensorView keys = ramp(memory, from, kCount);
  const TensorView table = ramp(memory, to, 150);
  const TensorView out = memory.tensor(to, keys.shape);
  CpuContext cpu;
  for ([[maybe_unused]] auto iteration : state) {
    run(cpu, LookupTask{keys, table, out});
    benchmark::ClobberMemory();
  }
  state.SetItemsProcessed(state.iterations() * kCount);
}

[[maybe_unused]] const bool kRegistered = [] {
  for (const EnumName& from : enum_names(DType{})) {
    for (const EnumName& to : enum_names(DType{})) {
      benchmark::RegisterBenchmark(concat("convert/", from.name, "/", to.name).c_str(), convert_run,
                                   static_cast<DType>(from.value), static_cast<DType>(to.value));
    }
  }
  for (const DType from : {DType::UInt8, DType::Int64}) {
    for (const DType to : {DType::UInt8, DType::Float32}) {
      benchmark::RegisterBenchmark(concat("lookup/", from, "/", to).c_str(), look_up, from, to);
    }
  }
  return true;
}();

}  // namespace
}  // namespace stoker::kernels
