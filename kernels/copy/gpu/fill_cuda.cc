#include <stoker/kernels/copy/fill.h>

#include <stoker/kernels/copy/gpu/planned_copy.h>

namespace stoker::kernels {

void run(GpuContext& gpu, std::span<const FillTask> tasks) {
  int64_t most_slabs = 0;
  for (const FillTask& task : tasks) {
    most_slabs += 2 * task.out.shape.rank();
  }
  CopyList copies(gpu, most_slabs);
  for (const FillTask& task : tasks) {
    task.for_each_slab([&](const CopyTask& slab) { copies.add(slab); });
  }
  copies.launch();
}

}  // namespace stoker::kernels
