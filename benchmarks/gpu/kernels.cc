// Times each GPU workload against a device-to-device copy of as many bytes, and prints a table.
//
// Usage: gpu_benchmarks [PART_OF_A_NAME...]

#include <cuda_runtime_api.h>

#include <chrono>
#include <cstdio>

#include "gpu/support/stand_in.h"
#include "gpu/workloads/workload.h"

namespace stoker::testing {
namespace {

// Many times any GPU's cache, so that the memory is what is measured.
constexpr int64_t kTrafficBytes = int64_t{1} << 30;
constexpr int kTypicalBatch = 256;
constexpr int kRepeats = 15;

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw GpuError(cudaGetErrorString(status));
  }
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// In microseconds.
struct Times {
  double gpu = 0;
  double host = 0;
};

/// Times work on the GPU's own clock, the upload of its descriptors included.
class Stopwatch {
 public:
  explicit Stopwatch(GpuContext& gpu) : gpu_(gpu), memory_(gpu.hardware().allocate(2 * kCapacity)) {
    check(cudaEventCreate(&start_));
    check(cudaEventCreate(&stop_));
  }
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() {
    cudaEventDestroy(start_);
    cudaEventDestroy(stop_);
  }

  Times time(FunctionRef<void(GpuContext&)> work) {
    auto* const stream = static_cast<cudaStream_t>(gpu_.stream().handle);
    std::vector<double> on_gpu;
    std::vector<double> on_host;
    for (int repeat = 0; repeat < kRepeats; ++repeat) {
      const GpuContext::Turn turn(gpu_);
      // These empty the cache, and keep the GPU busy while the host queues the work.
      for (int filler = 0; filler < 6; ++filler) {
        copy(2 * kCapacity);
      }
      check(cudaEventRecord(start_, stream));
      const auto began = std::chrono::steady_clock::now();
      work(gpu_);
      const std::chrono::duration<double, std::micro> took =
          std::chrono::steady_clock::now() - began;
      check(cudaEventRecord(stop_, stream));
      check(cudaEventSynchronize(stop_));
      float milliseconds = 0;
      check(cudaEventElapsedTime(&milliseconds, start_, stop_));
      on_gpu.push_back(1000.0 * milliseconds);
      on_host.push_back(took.count());
    }
    return {median(on_gpu), median(on_host)};
  }

  /// Of a copy that reads and writes `traffic` bytes in all.
  Times time_copy(int64_t traffic) {
    return time([&](GpuContext&) { copy(traffic); });
  }

 private:
  static constexpr int64_t kCapacity = kTrafficBytes;

  void copy(int64_t traffic) { gpu_.copy(memory_.get() + kCapacity, memory_.get(), traffic / 2); }

  GpuContext& gpu_;
  Buffer memory_;
  cudaEvent_t start_ = nullptr;
  cudaEvent_t stop_ = nullptr;
};

GpuJob prepare(GpuContext& gpu, GpuTensors& tensors, const Workload& workload, int samples) {
  const GpuContext::Turn turn(gpu);
  GpuJob job = workload.prepare(tensors, samples);
  job.run(gpu);
  tensors.finish();
  return job;
}

void time_workload(GpuContext& gpu, Stopwatch& stopwatch, const Workload& workload) {
  GpuTensors tensors(gpu);
  const GpuJob typical = prepare(gpu, tensors, workload, kTypicalBatch);
  const auto samples = static_cast<int>(kTrafficBytes * kTypicalBatch / typical.least_bytes);
  const GpuJob large = prepare(gpu, tensors, workload, samples);
  const Times large_times = stopwatch.time(large.run);
  const Times typical_times = stopwatch.time(typical.run);
  std::printf("| %s | %.0f%% | %.0f | %.0f%% | %.0f | %.0f |\n", workload.name.c_str(),
              100 * stopwatch.time_copy(large.least_bytes).gpu / large_times.gpu,
              static_cast<double>(large.least_bytes) / large_times.gpu / 1000,
              100 * stopwatch.time_copy(typical.least_bytes).gpu / typical_times.gpu,
              typical_times.gpu, typical_times.host);
}

void report(std::span<char*> wanted) {
  GpuContext gpu(0, Pooling::Cached);
  std::optional<Stopwatch> stopwatch;
  std::printf(
      "| Kernel | 1 GiB: of a copy's rate | GB/s | 256 samples: of a copy's rate | GPU µs | Host "
      "µs |\n|---|---|---|---|---|---|\n");
  for (const Workload& workload : all_workloads()) {
    const auto is_named = [&](const char* part) {
      return workload.name.find(part) != std::string::npos;
    };
    if (!wanted.empty() && std::ranges::none_of(wanted, is_named)) {
      continue;
    }
    if (has_stand_in()) {
      GpuTensors tensors(gpu);
      prepare(gpu, tensors, workload, 1);
      std::printf("| %s | ran | | | | |\n", workload.name.c_str());
    } else {
      time_workload(gpu, stopwatch ? *stopwatch : stopwatch.emplace(gpu), workload);
    }
    std::fflush(stdout);
  }
}

}  // namespace
}  // namespace stoker::testing

int main(int count, char** arguments) {
  try {
    stoker::testing::report({arguments + 1, arguments + count});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
