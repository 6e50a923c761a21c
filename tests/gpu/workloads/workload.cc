#include "gpu/workloads/workload.h"

#include <stoker/core/random.h>

namespace stoker::testing {
namespace {

std::vector<Workload>& registered() {
  static std::vector<Workload> workloads;
  return workloads;
}

}  // namespace

bool add_workloads(std::vector<Workload> workloads) {
  for (Workload& workload : workloads) {
    registered().insert(std::ranges::upper_bound(registered(), workload.name, {}, &Workload::name),
                        std::move(workload));
  }
  return true;
}

const std::vector<Workload>& all_workloads() { return registered(); }

std::vector<Shape> ragged_shapes(int samples, const Shape& least, const Shape& most) {
  std::vector<Shape> shapes(samples, least);
  Rng rng(1, 0);
  for (Shape& shape : shapes) {
    for (int axis = 0; axis < shape.rank(); ++axis) {
      shape[axis] += static_cast<int64_t>(rng.below(most[axis] - least[axis] + 1));
    }
  }
  return shapes;
}

int64_t total_bytes(std::span<const TensorView> batch) {
  int64_t bytes = 0;
  for (const TensorView& sample : batch) {
    bytes += sample.size_bytes();
  }
  return bytes;
}

}  // namespace stoker::testing
