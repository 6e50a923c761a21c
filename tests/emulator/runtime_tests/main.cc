#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

namespace {

/// Keeps one test's refusals from being the next one's last error.
class ErrorReset : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo&) override { cudaGetLastError(); }
};

}  // namespace

int main(int argc, char** argv) {
  // A child that is only forked cannot use CUDA.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  testing::InitGoogleTest(&argc, argv);
  testing::UnitTest::GetInstance()->listeners().Append(new ErrorReset);
  return RUN_ALL_TESTS();
}
