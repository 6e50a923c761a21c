#include <stoker/kernels/paste/erase.h>

#include "gpu/support/gpu_test.h"
#include "gpu/support/mirrored_tensor.h"
#include "support/errors.h"

namespace stoker::testing {
namespace {

using GpuErase = GpuTest;

// With this many regions the CPU writes one over the other, and the GPU cuts them up.
TEST_F(GpuErase, LaterRegionsCoverEarlierOnes) {
  Rng rng(1, 2);
  CpuContext cpu;
  const Shape shape{5, 30, 70};
  for (const DType dtype : kDTypesBySize) {
    std::vector<Box> regions(25, Box::whole(shape));
    for (Box& region : regions) {
      for (int axis = 0; axis < shape.rank(); ++axis) {
        region.shape[axis] = random_extent(rng, 0, shape[axis]);
        region.start[axis] = random_extent(rng, 0, shape[axis] - region.shape[axis]);
      }
    }
    const MirroredTensor in(tensors, dtype, shape, rng);
    const MirroredTensor out(tensors, dtype, shape, rng);
    kernels::EraseTask task{.in = as_dense(in.host()),
                            .out = as_dense(out.host()),
                            .regions = regions,
                            .fill = kernels::EraseFill::Noise,
                            .key = rng.next_u64()};
    run(cpu, task);
    task.in = as_dense(in.device());
    task.out = as_dense(out.device());
    run(gpu, std::vector{task});
    EXPECT_TRUE(out.agrees()) << to_string(dtype);
  }
}

TEST_F(GpuErase, RefusesTooManyRegions) {
  const std::vector<Box> regions(kernels::LayersTask::kMostOnGpu + 1);
  const kernels::EraseTask task{.regions = regions};
  EXPECT_THAT([&] { task.check(); }, throws<ArgumentError>("1025 regions", "on the CPU"));
}

}  // namespace
}  // namespace stoker::testing
