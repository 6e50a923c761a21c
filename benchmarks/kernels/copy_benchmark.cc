// Rearranging and converting one 224 x 224 image, in cache, where `copy_image/dense` is the limit.
// `permute` and `join_rows` go on to other shapes, and to tensors that do not fit in cache.

#include <stoker/kernels/convert/convert.h>
#include <stoker/kernels/copy/copy_task.h>
#include <stoker/kernels/copy/join.h>
#include <stoker/kernels/copy/strided_copy.h>
#include <stoker/scratchpad/scratchpad.h>

#include <benchmark/benchmark.h>

#include <algorithm>
#include <bit>
#include <vector>

namespace stoker::kernels {
namespace {

constexpr int64_t kSide = 224;

DType unsigned_dtype(int64_t size) {
  return static_cast<DType>(std::countr_zero(static_cast<uint64_t>(size)));
}

TensorView filled(Scratchpad& memory, DType dtype, const Shape& shape) {
  const TensorView tensor = memory.tensor(dtype, shape);
  std::ranges::fill(tensor.bytes(), std::byte{1});
  return tensor;
}

enum class Move { Dense, Mirror, ReverseChannels, ToPlanes, FromPlanes, Transpose, Fill };

void copy_image(benchmark::State& state, Move move) {
  const int64_t size = state.range(0);
  const Shape shape{kSide, kSide, state.range(1)};
  const DType dtype = unsigned_dtype(size);
  Scratchpad memory;
  const TensorView image = memory.tensor(dtype, shape);
  for (int64_t index = 0; index < image.size(); ++index) {
    image.set(index, index % 251);
  }
  StridedView in = image;
  MutableStridedView out = filled(memory, dtype, shape);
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

void permute(benchmark::State& state, const Shape& shape, const Shape& order) {
  CpuContext cpu;
  Scratchpad memory;
  const StridedView dense = filled(memory, unsigned_dtype(state.range(0)), shape);
  StridedView in = dense;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    in.shape[axis] = shape[static_cast<int>(order[axis])];
    in.strides[axis] = dense.strides[static_cast<int>(order[axis])];
  }
  const TensorView out = filled(memory, in.dtype, in.shape);
  for ([[maybe_unused]] auto iteration : state) {
    run(cpu, CopyTask{in, out});
    benchmark::ClobberMemory();
  }
  state.SetBytesProcessed(state.iterations() * out.size_bytes());
}

void join_rows(benchmark::State& state, const std::vector<int64_t>& widths) {
  CpuContext cpu;
  Scratchpad memory;
  std::vector<JoinInput> inputs;
  int64_t row_bytes = 0;
  for (const int64_t width : widths) {
    const int64_t bytes = width * state.range(0);
    inputs.push_back({filled(memory, DType::UInt8, {kSide * kSide, bytes}).data, bytes});
    row_bytes += bytes;
  }
  const TensorView out = filled(memory, DType::UInt8, {kSide * kSide, row_bytes});
  for ([[maybe_unused]] auto iteration : state) {
    run(cpu, JoinTask{inputs, kSide * kSide, out.data});
    benchmark::ClobberMemory();
  }
  state.SetBytesProcessed(state.iterations() * out.size_bytes());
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
  family->ArgNames({"element_size", "channels"})
      ->ArgsProduct({{1, 2, 4, 8}, {1, 3, 4, 7, 9, 13, 20}});
  family->Unit(benchmark::kMicrosecond);
}

void element_sizes(benchmark::internal::Benchmark* family) {
  family->ArgName("element_size")->RangeMultiplier(2)->Range(1, 8)->Unit(benchmark::kMicrosecond);
}

BENCHMARK_CAPTURE(copy_image, dense, Move::Dense)->Apply(pixels);
BENCHMARK_CAPTURE(copy_image, mirror, Move::Mirror)->Apply(pixels);
BENCHMARK_CAPTURE(copy_image, reverse_channels, Move::ReverseChannels)->Apply(pixels);
BENCHMARK_CAPTURE(copy_image, to_planes, Move::ToPlanes)->Apply(pixels);
BENCHMARK_CAPTURE(copy_image, from_planes, Move::FromPlanes)->Apply(pixels);
BENCHMARK_CAPTURE(copy_image, transpose, Move::Transpose)->Apply(pixels);
BENCHMARK_CAPTURE(copy_image, fill, Move::Fill)->Apply(pixels);

BENCHMARK_CAPTURE(permute, large_dense, Shape({4096, 4096}), Shape({0, 1}))->Apply(element_sizes);
BENCHMARK_CAPTURE(permute, large_power_of_two, Shape({4096, 4096}), Shape({1, 0}))
    ->Apply(element_sizes);
BENCHMARK_CAPTURE(permute, large_odd, Shape({4001, 3999}), Shape({1, 0}))->Apply(element_sizes);
BENCHMARK_CAPTURE(permute, spectrogram, Shape({80, 3000}), Shape({1, 0}))->Apply(element_sizes);
BENCHMARK_CAPTURE(permute, photo_to_planes, Shape({1080, 1920, 3}), Shape({2, 0, 1}))
    ->Apply(element_sizes);
BENCHMARK_CAPTURE(permute, photo_sides, Shape({1080, 1920, 3}), Shape({1, 0, 2}))
    ->Apply(element_sizes);
BENCHMARK_CAPTURE(permute, photo_reversed, Shape({1080, 1920, 3}), Shape({2, 1, 0}))
    ->Apply(element_sizes);
BENCHMARK_CAPTURE(permute, planes_reversed, Shape({3, 1080, 1920}), Shape({2, 1, 0}))
    ->Apply(element_sizes);
BENCHMARK_CAPTURE(permute, small_matrices, Shape({50000, 3, 3}), Shape({0, 2, 1}))
    ->Apply(element_sizes);
BENCHMARK_CAPTURE(permute, patches, Shape({14, 16, 14, 16, 3}), Shape({0, 2, 4, 1, 3}))
    ->Apply(element_sizes);
BENCHMARK_CAPTURE(permute, short_axes, Shape({4, 4, 4, 4, 4, 4, 4, 4}),
                  Shape({7, 6, 5, 4, 3, 2, 1, 0}))
    ->Apply(element_sizes);

BENCHMARK_CAPTURE(join_rows, three_planes, std::vector<int64_t>(3, 1))->Apply(element_sizes);
BENCHMARK_CAPTURE(join_rows, thirteen_planes, std::vector<int64_t>(13, 1))->Apply(element_sizes);
BENCHMARK_CAPTURE(join_rows, alpha, std::vector<int64_t>({3, 1}))->Apply(element_sizes);
BENCHMARK_CAPTURE(join_rows, two_images, std::vector<int64_t>(2, 3))->Apply(element_sizes);
BENCHMARK_CAPTURE(join_rows, features, std::vector<int64_t>({13, 20}))->Apply(element_sizes);

BENCHMARK_CAPTURE(convert_image, uint8_float32, DType::UInt8, DType::Float32);
BENCHMARK_CAPTURE(convert_image, float32_uint8, DType::Float32, DType::UInt8);
BENCHMARK_CAPTURE(convert_image, uint8_float16, DType::UInt8, DType::Float16);
BENCHMARK_CAPTURE(convert_image, float32_bfloat16, DType::Float32, DType::BFloat16);
BENCHMARK_CAPTURE(convert_image, float64_float32, DType::Float64, DType::Float32);
BENCHMARK_CAPTURE(convert_image, float64_uint8, DType::Float64, DType::UInt8);
BENCHMARK_CAPTURE(convert_image, int32_uint8, DType::Int32, DType::UInt8);

}  // namespace
}  // namespace stoker::kernels
