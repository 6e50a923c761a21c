// One 224 x 224 image that is in cache, written to its place in a batch that is not.

#include <stoker/kernels/crop_normalize/crop_normalize.h>

#include <benchmark/benchmark.h>

#include <algorithm>
#include <vector>

namespace stoker::kernels {
namespace {

constexpr int64_t kSide = 224;
constexpr int64_t kBatchBytes = 64 << 20;

struct Case {
  DType in_dtype = DType::UInt8;
  DType out_dtype = DType::Float32;
  int64_t channels = 3;
  int64_t added_channels = 0;
  bool planar_in = false;
  bool planar_out = true;
};

template <class Write>
void write_batch(benchmark::State& state, int64_t sample_bytes, const Write& write) {
  Scratchpad memory;
  const auto batch = memory.allocate<std::byte>(kBatchBytes);
  std::ranges::fill(batch, std::byte{1});
  int64_t index = 0;
  for ([[maybe_unused]] auto iteration : state) {
    write(batch.data() + index++ % (kBatchBytes / sample_bytes) * sample_bytes);
    benchmark::ClobberMemory();
  }
  state.SetBytesProcessed(state.iterations() * sample_bytes);
}

void normalize_image(benchmark::State& state, const Case& test) {
  CpuContext cpu;
  const TensorView image = cpu.scratchpad().tensor(test.in_dtype, {kSide, kSide, test.channels});
  for (int64_t index = 0; index < image.size(); ++index) {
    image.set(index, index % 251);
  }
  StridedView in = image;
  if (test.planar_in) {
    const int64_t size = size_of(test.in_dtype);
    in.strides = {kSide * size, size, kSide * kSide * size};
  }
  if (state.range(0) != 0) {
    in = in.flip(1);
  }
  if (test.planar_out) {
    std::rotate(in.shape.begin(), in.shape.begin() + 2, in.shape.end());
    std::rotate(in.strides.begin(), in.strides.begin() + 2, in.strides.end());
  }

  const std::vector<ChannelNormalization> channels(test.channels + test.added_channels,
                                                   {.mean = 120, .factor = 0.017F});
  CropNormalizeTask task{in,        {nullptr, test.out_dtype, in.shape},
                         {0, 0, 0}, test.planar_out ? 0 : 2,
                         channels,  state.range(1) != 0};
  task.out.shape[task.channel_axis] += test.added_channels;
  write_batch(state, task.out.size_bytes(), [&](std::byte* out) {
    task.out.data = out;
    run(cpu, task);
  });
}

void normalize_limit_memset(benchmark::State& state) {
  constexpr int64_t kBytes = kSide * kSide * 3 * sizeof(float);
  write_batch(state, kBytes, [](std::byte* out) { std::fill_n(out, kBytes, std::byte{2}); });
}

void variants(benchmark::internal::Benchmark* family) {
  family->ArgNames({"mirror", "bypass"})->ArgsProduct({{0, 1}, {0, 1}});
  family->Unit(benchmark::kMicrosecond);
}

constexpr DType kHalf = DType::Float16;

BENCHMARK(normalize_limit_memset)->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(normalize_image, hwc_chw, Case{})->Apply(variants);
BENCHMARK_CAPTURE(normalize_image, hwc_chw_to_half, Case{.out_dtype = kHalf})->Apply(variants);
BENCHMARK_CAPTURE(normalize_image, hwc_chw_to_int8, Case{.out_dtype = DType::Int8})
    ->Apply(variants);
BENCHMARK_CAPTURE(normalize_image, hwc_chw_from_float, Case{.in_dtype = DType::Float32})
    ->Apply(variants);
BENCHMARK_CAPTURE(normalize_image, hwc_chw_from_int16, Case{.in_dtype = DType::Int16})
    ->Apply(variants);
BENCHMARK_CAPTURE(normalize_image, hwc_hwc, Case{.planar_out = false})->Apply(variants);
BENCHMARK_CAPTURE(normalize_image, hwc_hwc_padded_to_half,
                  Case{.out_dtype = kHalf, .added_channels = 1, .planar_out = false})
    ->Apply(variants);
BENCHMARK_CAPTURE(normalize_image, chw_chw, Case{.planar_in = true})->Apply(variants);
BENCHMARK_CAPTURE(normalize_image, chw_hwc, Case{.planar_in = true, .planar_out = false})
    ->Apply(variants);
BENCHMARK_CAPTURE(normalize_image, hwc_chw_1_channel, Case{.channels = 1})->Apply(variants);
BENCHMARK_CAPTURE(normalize_image, hwc_chw_4_channels, Case{.channels = 4})->Apply(variants);
BENCHMARK_CAPTURE(normalize_image, hwc_chw_7_channels, Case{.channels = 7})->Apply(variants);
BENCHMARK_CAPTURE(normalize_image, hwc_chw_13_channels, Case{.channels = 13})->Apply(variants);
BENCHMARK_CAPTURE(normalize_image, hwc_chw_32_channels, Case{.channels = 32})->Apply(variants);

}  // namespace
}  // namespace stoker::kernels
