#include <stoker/kernels/paste/erase.h>

#include <stoker/core/rounding.h>
#include <stoker/kernels/gpu/context.h>
#include <stoker/kernels/paste/fill_noise.h>
#include <stoker/kernels/reduce/reduce.h>

namespace stoker::kernels {
namespace {

/// The tasks that erasing comes to, in the order in which they must run.
struct ErasePlan {
  /// `memory` is where the tensors are. It may be `host`.
  void add(const EraseTask& task, Scratchpad& memory, Scratchpad& host) {
    const ConstTensorView& in = task.in;
    if (in.size() == 0) {
      return;
    }
    const Shape zeros = Shape::filled(in.shape.rank(), 0);
    StridedView values = task.values;
    if (task.fill == EraseFill::Mean) {
      const TensorView mean = memory.tensor(in.dtype, Shape::filled(in.shape.rank(), 1));
      means.push_back({Reduction::Mean, in, mean});
      values = {mean.data, mean.dtype, in.shape, zeros};
    }
    const auto layers = host.allocate<PastedLayer>(std::ssize(task.regions) + 1);
    layers[0] = {in, zeros};
    for (size_t index = 0; index < task.regions.size(); ++index) {
      const Box& region = task.regions[index];
      layers[index + 1] = {task.fill == EraseFill::Noise
                               ? add_noise(in.dtype, region.shape, task.key + index, memory)
                               : values.crop(region),
                           region.start};
    }
    pastes.push_back({layers, task.out});
  }

  StridedView add_noise(DType dtype, const Shape& shape, uint64_t key, Scratchpad& memory) {
    ConstTensorView noise{nullptr, is_floating(dtype) ? DType::Float32 : dtype, shape};
    const std::span words = memory.allocate<uint64_t>(divide_up(noise.size_bytes(), 8));
    noises.push_back({words.data(), std::ssize(words), key, is_floating(dtype)});
    noise.data = reinterpret_cast<const std::byte*>(words.data());
    return noise;
  }

  std::vector<ReduceTask> means;
  std::vector<FillNoiseTask> noises;
  std::vector<LayersTask> pastes;
};

template <class Task>
void run_each(CpuContext& cpu, const std::vector<Task>& tasks) {
  for (const Task& task : tasks) {
    run(cpu, task);
  }
}

template <class Task>
void run_each(GpuContext& gpu, const std::vector<Task>& tasks) {
  if (!tasks.empty()) {
    run(gpu, std::span(tasks));
  }
}

}  // namespace

void run(CpuContext& cpu, const EraseTask& task) {
  const Scratchpad::Scope scope(cpu.scratchpad());
  ErasePlan plan;
  plan.add(task, cpu.scratchpad(), cpu.scratchpad());
  run_each(cpu, plan.means);
  run_each(cpu, plan.noises);
  run_each(cpu, plan.pastes);
}

void run(GpuContext& gpu, std::span<const EraseTask> tasks) {
  const Scratchpad::Scope device_scope(gpu.scratchpad());
  const Scratchpad::Scope host_scope(gpu.host_scratchpad());
  ErasePlan plan;
  for (const EraseTask& task : tasks) {
    plan.add(task, gpu.scratchpad(), gpu.host_scratchpad());
  }
  run_each(gpu, plan.means);
  run_each(gpu, plan.noises);
  run_each(gpu, plan.pastes);
}

}  // namespace stoker::kernels
