#include <stoker/kernels/mixup/mixup.h>

#include "gpu/kernels/elementwise_support.h"

namespace stoker::testing {
namespace {

using GpuMixup = ElementwiseTest;

TEST_F(GpuMixup, GivesTheCpusBitsAtAnyAlignment) {
  for (const DType dtype :
       {DType::UInt8, DType::Float16, DType::BFloat16, DType::Float32, DType::Float64}) {
    SCOPED_TRACE(concat(dtype));
    std::vector<kernels::MixupTask> tasks;
    std::vector<TensorView> expected;
    for (const int64_t bytes : {24, 0, 17000, 17008}) {
      const Shape shape{bytes / size_of(dtype)};
      const TensorView first = hard_values(dtype, shape);
      const TensorView second = hard_values(dtype, shape);
      const auto steps = static_cast<int16_t>(rng.below(kernels::MixupTask::kSteps));
      expected.push_back(host.tensor(dtype, shape));
      run(cpu, kernels::MixupTask{first.data, second.data, steps, expected.back()});
      tasks.push_back({tensors.upload(first).data,
                       tensors.upload(second, bytes == 17008 ? 1 : 0).data, steps,
                       tensors.allocate(dtype, shape)});
    }
    run(gpu, tasks);
    for (size_t sample = 0; sample < tasks.size(); ++sample) {
      EXPECT_TRUE(agree(tensors.download(tasks[sample].out), expected[sample]));
    }
  }
}

}  // namespace
}  // namespace stoker::testing
