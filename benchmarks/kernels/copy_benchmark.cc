// Rearranging and converting one 224 x 224 image, in cache. `copy_image/dense` is the limit.

#include <stoker/kernels/convert/convert.h>
#include <stoker/kernels/copy/strided_copy.h>
#include <stoker/scratchpad/scratchpad.h>

#include <benchmark/benchmark.h>

#include <algorithm>

namespace stoker::kernels {
namespace {

constexpr int64_t kSide = 224;

enum class Move { Dense, Mirror, ReverseChannels, ToPlanes, FromPlanes, Transpose, Fill };

void copy_image(benchmark::State& state, Move move) {
  const int64_t size = state.range(0);
  const Shape shape{kSide, kSide, state.range(1)};
  const DType dtype = size == 1 ? DType::UInt8 : DType::Float32;
  Scratchpad memory;
  const TensorView image = memory.tensor(dtype, shape);
  for (int64_t index = 0; index < image.size(); ++index) {
    image.set(index, index % 251);
  }
  StridedView in = image;
  MutableStridedView out = memory.tensor(dtype, shape);
  const Strides planes{kSide * size, size, kSide * kSide * size};
  switch (move) {
    case Move::Dense:
      break;
    case Move::Mirror:
      in = in.flip(1);
      break;
    case Move::ReverseChannels:
      in = in.flip(2);
      break;
    case Move::ToPlanes:
      out.strides = planes;
      break;
    case Move::FromPlanes:
      in.strides = planes;
      break;
    case Move::Transpose:
      std::swap(in.strides[0], in.strides[1]);
      break;
    case Move::Fill:
      in.strides = {0, 0, size};
      break;
  }
  for ([[maybe_unused]] auto iteration : state) {
    copy(in, out);
    benchmark::ClobberMemory();
  }
  state.SetBytesProcessed(state.iterations() * image.size_bytes());
}

void convert_image(benchmark::State& state, DType from, DType to) {
  Scratchpad memory;
  const TensorView in = memory.tensor(from, {kSide, kSide, 3});
  const TensorView out = memory.tensor(to, in.shape);
  for (int64_t index = 0; index < in.size(); ++index) {
    in.set(index, index % 251);
  }
  for ([[maybe_unused]] auto iteration : state) {
    convert(in, out);
    benchmark::ClobberMemory();
  }
  state.SetItemsProcessed(state.iterations() * in.size());
}

void pixels(benchmark::internal::Benchmark* family) {
  family->ArgNames({"element_size", "channels"})->ArgsProduct({{1, 4}, {1, 3, 4, 13}});
  family->Unit(benchmark::kMicrosecond);
}

BENCHMARK_CAPTURE(copy_image, dense, Move::Dense)->Apply(pixels);
BENCHMARK_CAPTURE(copy_image, mirror, Move::Mirror)->Apply(pixels);
BENCHMARK_CAPTURE(copy_image, reverse_channels, Move::ReverseChannels)->Apply(pixels);
BENCHMARK_CAPTURE(copy_image, to_planes, Move::ToPlanes)->Apply(pixels);
BENCHMARK_CAPTURE(copy_image, from_planes, Move::FromPlanes)->Apply(pixels);
BENCHMARK_CAPTURE(copy_image, transpose, Move::Transpose)->Apply(pixels);
BENCHMARK_CAPTURE(copy_image, fill, Move::Fill)->Apply(pixels);

BENCHMARK_CAPTURE(convert_image, uint8_float32, DType::UInt8, DType::Float32);
BENCHMARK_CAPTURE(convert_image, float32_uint8, DType::Float32, DType::UInt8);
BENCHMARK_CAPTURE(convert_image, uint8_float16, DType::UInt8, DType::Float16);
BENCHMARK_CAPTURE(convert_image, float32_bfloat16, DType::Float32, DType::BFloat16);
BENCHMARK_CAPTURE(convert_image, float64_float32, DType::Float64, DType::Float32);
BENCHMARK_CAPTURE(convert_image, float64_uint8, DType::Float64, DType::UInt8);
BENCHMARK_CAPTURE(convert_image, int32_uint8, DType::Int32, DType::UInt8);

}  // namespace
}  // namespace stoker::kernels
