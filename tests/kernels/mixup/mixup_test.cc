#include <stoker/kernels/mixup/mixup.h>

#include <stoker/core/random.h>
#include <support/simd_targets.h>

namespace stoker::kernels {
namespace {

TEST(Mixup, RoundsTheWeightedMeanOnce) {
  Scratchpad memory;
  CpuContext cpu;
  Rng rng(1, 0);
  testing::for_each_simd_target([&] {
    for (const DType dtype :
         {DType::UInt8, DType::Float16, DType::BFloat16, DType::Float32, DType::Float64}) {
      for (const int16_t steps : {0, 1, 12345, 16384, 32767}) {
        const Shape shape{steps == 1 ? 3 : 1100};
        const TensorView first = memory.tensor(dtype, shape);
        const TensorView second = memory.tensor(dtype, shape);
        const TensorView out = memory.tensor(dtype, shape);
        const TensorView expected = memory.tensor(dtype, shape);
        const double weight = static_cast<double>(steps) / MixupTask::kSteps;
        for (int64_t index = 0; index < shape[0]; ++index) {
          first.set(index, rng.below(256));
          second.set(index, rng.below(256));
          expected.set(
              index, weight * first.get<double>(index) + (1 - weight) * second.get<double>(index));
        }
        run(cpu, MixupTask{first.data, second.data, steps, out});
        EXPECT_TRUE(std::ranges::equal(out.bytes(), expected.bytes())) << concat(dtype, ' ', steps);
      }
    }
  });
}

}  // namespace
}  // namespace stoker::kernels
