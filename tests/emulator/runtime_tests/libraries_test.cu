// The code that NVIDIA's headers and libdevice put into kernels.

#include <cuda_fp16.h>

#include <cmath>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <limits>
#include <numeric>
#include <random>

#include "emulator/runtime_tests/support.h"

namespace stoker::emulator {
namespace {

constexpr int kThreads = 128;
constexpr int kWarps = kThreads / 32;

template <typename T>
std::vector<T> random_values(double low, double high) {
  std::mt19937 generator(1);
  std::uniform_real_distribution<double> distribution(low, high);
  std::vector<T> values(kThreads);
  for (T& value : values) {
    value = static_cast<T>(distribution(generator));
  }
  return values;
}

/// Runs one block, with a thread for each input.
template <typename Out, typename In>
std::vector<Out> run(void (*kernel)(Out*, const In*), const std::vector<In>& input,
                     size_t outputs) {
  const DeviceArray<In> in(input);
  const DeviceArray<Out> out(outputs);
  kernel<<<1, input.size()>>>(out.data(), in.data());
  return out.download();
}

template <typename T>
__global__ void block_sum(T* out, const T* in) {
  using Reduce = cub::BlockReduce<T, kThreads>;
  __shared__ typename Reduce::TempStorage storage;
  const T sum = Reduce(storage).Sum(in[threadIdx.x]);
  if (threadIdx.x == 0) {
    *out = sum;
  }
}

__global__ void warp_maximum(float* out, const float* in) {
  using Reduce = cub::WarpReduce<float>;
  __shared__ Reduce::TempStorage storage[kWarps];
  const int warp = threadIdx.x / 32;
  const float maximum = Reduce(storage[warp]).Reduce(in[threadIdx.x], cuda::maximum<>());
  if (threadIdx.x % 32 == 0) {
    out[warp] = maximum;
  }
}

__global__ void block_scan(int* out, const int* in) {
  using Scan = cub::BlockScan<int, kThreads>;
  __shared__ Scan::TempStorage storage;
  Scan(storage).ExclusiveSum(in[threadIdx.x], out[threadIdx.x]);
}

constexpr int kFunctions = 12;

template <typename T>
__host__ __device__ void evaluate(T* out, T x) {
  const T magnitude = std::abs(x);
  const T results[kFunctions] = {std::sin(x),         std::cos(x * 65536),    std::tan(x),
                                 std::exp(x),         std::log(magnitude),    std::sqrt(magnitude),
                                 std::cbrt(x),        std::pow(magnitude, x), std::tanh(x),
                                 std::atan2(x, T{3}), std::fmod(x, T{3}),     std::round(x) / 7};
  for (int i = 0; i < kFunctions; ++i) {
    out[i] = results[i];
  }
}

template <typename T>
__global__ void mathematics(T* out, const T* in) {
  evaluate(out + threadIdx.x * kFunctions, in[threadIdx.x]);
}

__global__ void through_half(float* out, const float* in) {
  out[threadIdx.x] = __half2float(__float2half_rn(in[threadIdx.x]));
}

template <typename T>
void expect_block_sum() {
  // Whole numbers, so that the order of adding does not matter.
  const auto whole = random_values<int>(-1000, 1000);
  const T expected = std::accumulate(whole.begin(), whole.end(), 0);
  EXPECT_EQ(run(block_sum<T>, std::vector<T>(whole.begin(), whole.end()), 1)[0], expected);
}

template <typename T>
void expect_mathematics() {
  const auto input = random_values<T>(-10, 10);
  const auto output = run(mathematics<T>, input, kThreads * kFunctions);
  for (int i = 0; i < kThreads; ++i) {
    T expected[kFunctions];
    evaluate(expected, input[i]);
    for (int function = 0; function < kFunctions; ++function) {
      const T tolerance = 5 * std::numeric_limits<T>::epsilon() * std::abs(expected[function]);
      ASSERT_NEAR(output[i * kFunctions + function], expected[function], tolerance)
          << "function " << function << " of " << input[i];
    }
  }
}

TEST(Cub, BlockReduce) {
  expect_block_sum<int>();
  expect_block_sum<int64_t>();
  expect_block_sum<float>();
  expect_block_sum<double>();
}

TEST(Cub, WarpReduce) {
  const auto input = random_values<float>(-1, 1);
  const auto output = run(warp_maximum, input, kWarps);
  for (int warp = 0; warp < kWarps; ++warp) {
    const auto first = input.begin() + 32 * warp;
    EXPECT_EQ(output[warp], *std::max_element(first, first + 32));
  }
}

TEST(Cub, BlockScan) {
  const auto input = random_values<int>(-1000, 1000);
  std::vector<int> expected(kThreads);
  std::exclusive_scan(input.begin(), input.end(), expected.begin(), 0);
  EXPECT_EQ(run(block_scan, input, kThreads), expected);
}

TEST(Libdevice, Float) { expect_mathematics<float>(); }

TEST(Libdevice, Double) { expect_mathematics<double>(); }

TEST(Half, RoundsAsTheHostDoes) {
  auto input = random_values<float>(-100, 100);
  // Ties, the edge of overflow, and subnormal numbers.
  input.insert(input.end(), {2049, 2051, 65519, 65520, -1e9, 0x1p-24, 0x1p-25, 0x3p-25, 1e-6});
  const auto output = run(through_half, input, input.size());
  for (size_t i = 0; i < input.size(); ++i) {
    EXPECT_EQ(output[i], __half2float(__float2half_rn(input[i]))) << input[i];
  }
}

}  // namespace
}  // namespace stoker::emulator
