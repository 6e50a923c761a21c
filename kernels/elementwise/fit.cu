#include <stoker/core/rounding.h>
#include <stoker/kernels/elementwise/fit.h>

#include <stoker/kernels/gpu/elements.cuh>
#include <stoker/kernels/gpu/first_fault.cuh>
#include <stoker/kernels/gpu/launch.cuh>

namespace stoker::kernels {
namespace {

constexpr int kThreads = 128;

struct Numbers {
  const std::byte* data;
  uint32_t count;
};

__global__ void check_fit(const Numbers* tasks, TileMap map, DType dtype, int64_t element_bytes,
                          FittingRange range, FaultLog faults) {
  const Tile tile = find_tile(map);
  const Numbers numbers = tasks[tile.task];
  const uint32_t index = tile.index * kThreads + threadIdx.x;
  if (index >= numbers.count) {
    return;
  }
  const std::byte* address = numbers.data + index * element_bytes;
  const auto real = load_element<double>(address, dtype);
  if (!range.contains(real, load_element<int64_t>(address, dtype),
                      load_element<uint64_t>(address, dtype))) {
    faults.report(tile.task, index, 0, __double_as_longlong(real));
  }
}

}  // namespace

void run(GpuContext& gpu, std::span<const FitTask> tasks) {
  if (tasks.empty()) {
    return;
  }
  const FitTask& first = tasks.front();
  const FittingRange range(first.values.dtype, first.dtype);
  if (range.is_everything()) {
    return;
  }
  const GpuContext::Staged<Numbers> numbers = gpu.stage<Numbers>(std::ssize(tasks));
  std::vector<int64_t> tiles;
  tiles.reserve(tasks.size());
  for (const FitTask& task : tasks) {
    check_gpu_sample_size(task.values.shape);
    const int64_t count = task.values.size();
    numbers.host[tiles.size()] = {task.values.data, static_cast<uint32_t>(count)};
    tiles.push_back(divide_up(count, kThreads));
  }
  const TileMap map(gpu, tiles);
  launch_with_faults(
      gpu, std::ssize(tasks),
      [&](FaultLog faults) {
        launch(gpu, check_fit, {map.tiles, kThreads}, numbers.device, map, first.values.dtype,
               size_of(first.values.dtype), range, faults);
      },
      [refuse = first.refuse, dtype = first.dtype](int64_t, uint32_t, uint64_t bits) {
        refuse(std::bit_cast<double>(bits), dtype);
      });
}

}  // namespace stoker::kernels
