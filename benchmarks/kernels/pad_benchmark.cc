// Padding in each mode, layout and element size. The rate is of output bytes.

#include <stoker/kernels/pad/pad.h>

#include <benchmark/benchmark.h>

namespace stoker::kernels {
namespace {

void pad_tensor(benchmark::State& state, DType dtype, const Shape& shape, const Padding& padding) {
  Scratchpad memory;
  const TensorView in = memory.tensor(dtype, shape);
  const TensorView out = memory.tensor(dtype, padding.padded(shape));
  std::ranges::fill(in.bytes(), std::byte{1});
  CpuContext cpu;
  for ([[maybe_unused]] auto iteration : state) {
    run(cpu, PadTask{in, padding, out});
    benchmark::ClobberMemory();
  }
  state.SetBytesProcessed(state.iterations() * out.size_bytes());
}

[[maybe_unused]] const bool kRegistered = [] {
  const std::pair<Shape, Shape> cases[] = {{{224, 224, 1}, {2, 2, 0}},
                                           {{224, 224, 3}, {2, 2, 0}},
                                           {{224, 224, 3}, {64, 64, 0}},
                                           {{56, 56, 64}, {2, 2, 0}},
                                           {{3, 224, 224}, {0, 2, 2}},
                                           {{3, 224, 224}, {0, 64, 64}},
                                           {{512, 7, 7}, {0, 1, 1}},
                                           {{224, 224, 3}, {0, 0, 1}},
                                           {{32, 32, 32, 2}, {4, 4, 4, 0}},
                                           {{160'000}, {1024}},
                                           {{3}, {80'000}}};
  for (const DType dtype : {DType::UInt8, DType::Float32}) {
    for (const auto& [shape, widths] : cases) {
      for (const PadMode mode : {PadMode::Constant, PadMode::Reflect, PadMode::Edge}) {
        const std::string name = concat("pad/", dtype, shape, " by ", widths, "/", mode);
        benchmark::RegisterBenchmark(name.c_str(), pad_tensor, dtype, shape,
                                     Padding{widths, widths, mode});
      }
    }
  }
  return true;
}();

}  // namespace
}  // namespace stoker::kernels
