#include <gtest/gtest-spi.h>
#include <stoker/plugin.h>
#include <stoker/testing.h>

namespace stoker::testing {
namespace {

/// A copy that is upside down on a GPU.
struct Disagreeing {
  static void describe(Schema<Disagreeing>& schema) { schema.gpu().input("images", "Any."); }

  TensorSpec infer(const TensorSpec& in) const { return in; }

  void run(Sample& sample) const {
    const StridedView in = sample.input(0);
    sample.submit(
        kernels::CopyTask{sample.device().is_gpu() ? in.flip(0) : in, sample.output(0, in.shape)});
  }
};

TEST(CommonChecks, FindAGpuThatDisagrees) {
  [[maybe_unused]] static const bool is_registered = [] {
    default_registry().add<Disagreeing>("disagreeing");
    return true;
  }();
  const Example example = [](const ExampleInputs& in) { return fn("disagreeing", in.image); };
  EXPECT_NONFATAL_FAILURE(check_operator_on_gpu("disagreeing", example),
                          "the GPU disagrees with the CPU on batch 0: output 0: element");
}

}  // namespace
}  // namespace stoker::testing
