#include "gpu/support/gpu_test.h"
#include "gpu/support/mirrored_tensor.h"
#include "kernels/filter/filter_cases.h"

namespace stoker::testing {
namespace {

class GpuFilter : public GpuTest {
 protected:
  /// Runs a batch of tasks from `draw` on both devices.
  template <class Draw>
  void expect_the_cpus_bits(const Draw& draw) {
    CpuContext cpu;
    std::vector<decltype(draw())> tasks;
    std::vector<TensorView> expected;
    for (int sample = 0; sample < 30; ++sample) {
      auto task = draw();
      run(cpu, task);
      expected.push_back(FilterCases::flat(task.out));
      task.in.data = tensors.upload(FilterCases::flat(task.in), 1).data;
      task.out.data = tensors.allocate(task.out.dtype, {task.out.size()}, 3).data;
      if constexpr (requires { task.weights; }) {
        const Shape window(task.window);
        const auto* weights = reinterpret_cast<const std::byte*>(task.weights);
        task.weights =
            tensors.upload({weights, DType::Float32, window}).template values<float>().data();
      }
      tasks.push_back(task);
    }
    run(gpu, tasks);
    for (size_t sample = 0; sample < tasks.size(); ++sample) {
      const TensorView found = tensors.download(FilterCases::flat(tasks[sample].out));
      EXPECT_TRUE(same_elements(found, expected[sample])) << "sample " << sample;
    }
  }

  FilterCases cases_;
};

TEST_F(GpuFilter, CorrelatesAsTheCpuDoes) {
  expect_the_cpus_bits([&] { return cases_.correlation(); });
}

TEST_F(GpuFilter, FiltersSeparablyAsTheCpuDoes) {
  expect_the_cpus_bits([&] { return cases_.separable(); });
}

}  // namespace
}  // namespace stoker::testing
