#include <sys/wait.h>
#include <unistd.h>

#include "emulator/counters.h"
#include "emulator/runtime_tests/support.h"

namespace stoker::emulator {
namespace {

TEST(Refusal, StaysTheLastErrorUntilItIsRead) {
  EXPECT_EQ(cudaSetDevice(2), cudaErrorInvalidDevice);
  check(cudaSetDevice(0));
  EXPECT_EQ(cudaPeekAtLastError(), cudaErrorInvalidDevice);
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidDevice);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

TEST(Refusal, OfAnEventOnAnotherDevicesStream) {
  check(cudaSetDevice(1));
  const TestStream stream;
  check(cudaSetDevice(0));
  const TestEvent event;
  EXPECT_EQ(cudaEventRecord(event, stream), cudaErrorInvalidResourceHandle);
  EXPECT_EQ(cudaStreamWaitEvent(stream, event, 0), cudaSuccess);
}

TEST(Refusal, OfADestroyedStream) {
  cudaStream_t destroyed = TestStream();
  EXPECT_EQ(cudaStreamSynchronize(destroyed), cudaErrorInvalidResourceHandle);
}

TEST(Refusal, OfACopyInTheWrongDirection) {
  const DeviceBytes device(4);
  Bytes host(4);
  EXPECT_EQ(cudaMemcpy(device.data(), host.data(), 4, cudaMemcpyDeviceToHost),
            cudaErrorInvalidValue);
}

TEST(Refusal, OfMoreMemoryThanIsLeft) {
  const int64_t before = stoker_emulator_limit_memory(1000);
  EXPECT_EQ(before, int64_t{4} << 30);
  void* pointer = nullptr;
  {
    const DeviceBytes held(600);
    size_t available = 0;
    check(cudaMemGetInfo(&available, nullptr));
    EXPECT_EQ(available, 400);
    EXPECT_EQ(cudaMalloc(&pointer, 401), cudaErrorMemoryAllocation);
  }
  EXPECT_EQ(cudaMalloc(&pointer, 1000), cudaSuccess);
  check(cudaFree(pointer));
  EXPECT_EQ(stoker_emulator_limit_memory(before), 1000);
}

TEST(Refusal, ToTellTheTime) {
  const TestEvent event;
  check(cudaEventRecord(event, nullptr));
  float milliseconds = 0;
  EXPECT_EQ(cudaEventElapsedTime(&milliseconds, event, event), cudaErrorNotSupported);
}

TEST(Refusal, OfEverythingWithoutADriver) {
  const auto program = [] {
    setenv("STOKER_EMULATOR_NO_DRIVER", "1", 1);
    int count = -7;
    const cudaError_t code = cudaGetDeviceCount(&count);
    std::exit(count == -7 ? code : 0);
  };
  EXPECT_EXIT(program(), ::testing::ExitedWithCode(cudaErrorInsufficientDriver), "");
}

TEST(Refusal, OfEverythingInAForkedChild) {
  const DeviceBytes device(4);
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    std::_Exit(cudaMemset(device.data(), 0, 4));
  }
  int status = 0;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(WEXITSTATUS(status), cudaErrorInitializationError);
}

TEST(Refusal, OfAFunctionThatIsNotImplemented) {
  cudaGraph_t graph = nullptr;
  EXPECT_DEATH(cudaGraphCreate(&graph, 0), "cudaGraphCreate is not implemented");
}

}  // namespace
}  // namespace stoker::emulator
