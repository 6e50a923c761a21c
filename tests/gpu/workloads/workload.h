#pragma once

#include <functional>
#include <string>

#include "gpu/support/gpu_tensors.h"

// Typical uses of each kernel. The benchmark times them on a GPU, and a test checks under the
// stand-in what can be known of their speed without one.

namespace stoker::testing {

/// A workload with its tensors in place.
struct GpuJob {
  /// What its passes must read and write, each byte once.
  int64_t least_bytes = 0;
  /// Queues the kernels. It may be called again and again.
  std::function<void(GpuContext&)> run;
};

struct Workload {
  /// What is asked of its accesses to memory. Each level includes those before it.
  enum class Access {
    /// Only that launches and transfers do not grow with the batch.
    Any,
    /// Its blocks share the work evenly, and move at most 1.2 times the least bytes.
    Lean,
    /// Warps use the sectors that they touch, and most bytes move 16 at a time.
    Vectorized,
  };

  /// As the docs' table shows it.
  std::string name;
  Access access;
  /// Makes a batch of so many samples, each of which moves from about 0.1 to 1 MB.
  std::function<GpuJob(GpuTensors&, int samples)> prepare;
};

/// Adds to `all_workloads`, when it initializes a constant of a file.
bool add_workloads(std::vector<Workload> workloads);

/// By name.
const std::vector<Workload>& all_workloads();

/// Seeded shapes whose extents are each from those of `least` to those of `most`.
std::vector<Shape> ragged_shapes(int samples, const Shape& least, const Shape& most);

int64_t total_bytes(std::span<const TensorView> batch);

}  // namespace stoker::testing
