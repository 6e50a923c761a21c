#include <stoker/kernels/paste/layers.h>

#include <vector>

namespace stoker::kernels {
namespace {

bool overlaps(const PastedLayer& layer, const Box& box) {
  for (int axis = 0; axis < box.shape.rank(); ++axis) {
    if (std::max(layer.start[axis], box.start[axis]) >=
        std::min(layer.start[axis] + layer.source.shape[axis], box.end(axis))) {
      return false;
    }
  }
  return true;
}

}  // namespace

void LayersTask::check_count(int64_t count) {
  require(count <= kMostOnGpu, "there are ", count, " regions, but the GPU takes at most ",
          kMostOnGpu, "; run the operator on the CPU, or several times");
}

void LayersTask::for_each_visible_part(FunctionRef<void(const CopyTask&)> visit) const {
  if (out.size() == 0) {
    return;
  }
  // Parts of the output that are still to be written, each with the highest layer that may show.
  std::vector<std::pair<Box, size_t>> open = {{Box::whole(out.shape), layers.size() - 1}};
  const MutableStridedView canvas = out;
  while (!open.empty()) {
    auto [box, top] = open.back();
    open.pop_back();
    while (!overlaps(layers[top], box)) {
      --top;
    }
    const PastedLayer& layer = layers[top];
    Coordinates within = box.start;
    for (int axis = 0; axis < out.shape.rank(); ++axis) {
      const int64_t begin = std::max(layer.start[axis], box.start[axis]);
      const int64_t end = std::min(layer.start[axis] + layer.source.shape[axis], box.end(axis));
      for (const auto& [from, to] : {std::pair(end, box.end(axis)), {box.start[axis], begin}}) {
        if (from < to) {
          Box& side = open.emplace_back(box, top - 1).first;
          side.start[axis] = from;
          side.shape[axis] = to - from;
        }
      }
      box.start[axis] = begin;
      box.shape[axis] = end - begin;
      within[axis] = begin - layer.start[axis];
    }
    visit({layer.source.crop({within, box.shape}), canvas.crop(box)});
  }
}

void run(CpuContext& cpu, const LayersTask& task) {
  // Writing some elements twice is faster if many layers would leave only small parts, or if they
  // cover so little that going through the first in order matters more.
  constexpr size_t kMostToCutUp = 10;
  int64_t covered = 0;
  for (const PastedLayer& layer : task.layers.subspan(1)) {
    covered += layer.source.shape.volume();
  }
  if (task.layers.size() <= kMostToCutUp && covered > task.out.size() / 4) {
    task.for_each_visible_part([&](const CopyTask& part) { run(cpu, part); });
    return;
  }
  for (const auto& [source, start] : task.layers) {
    run(cpu, CopyTask{source, MutableStridedView(task.out).crop({start, source.shape})});
  }
}

void run(GpuContext& gpu, std::span<const LayersTask> tasks) {
  // No two parts overlap, so they can share launches.
  std::vector<CopyTask> parts;
  for (const LayersTask& task : tasks) {
    task.for_each_visible_part([&](const CopyTask& part) { parts.push_back(part); });
  }
  run(gpu, std::span<const CopyTask>(parts));
}

}  // namespace stoker::kernels
