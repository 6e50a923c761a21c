#include <cuda_runtime.h>

#include "c_api/c_api_testing.h"
#include "gpu/pipeline/pipeline_testing.h"

namespace stoker::testing {
namespace {

TEST(CApiOnGpu, FeedsAndTakesDeviceMemory) {
  CPipeline pipeline({input("x", {{"device", "gpu"}}) * 2});
  const std::vector<int32_t> values{1, 2, 3, 4};
  const Shape shape{2, 2};
  stoker_tensor fed = c_tensor(values, shape);
  void* memory = nullptr;
  ASSERT_EQ(cudaMalloc(&memory, fed.size_bytes), cudaSuccess);
  ASSERT_EQ(cudaMemcpy(memory, fed.data, fed.size_bytes, cudaMemcpyHostToDevice), cudaSuccess);
  fed.data = memory;
  fed.device_type = STOKER_GPU;
  fed.device_id = 99;
  EXPECT_EQ(stoker_pipeline_feed(pipeline, "x", &fed), STOKER_ERROR_GPU) << stoker_last_error();
  fed.device_id = 0;
  ASSERT_EQ(stoker_pipeline_feed(pipeline, "x", &fed), STOKER_OK) << stoker_last_error();
  ASSERT_EQ(cudaFree(memory), cudaSuccess);

  const stoker_batch batch = pipeline.run();
  const stoker_tensor output = output_of(batch);
  ASSERT_EQ(output.device_type, STOKER_GPU);
  std::vector<int32_t> found(values.size());
  ASSERT_EQ(cudaMemcpy(found.data(), output.data, output.size_bytes, cudaMemcpyDeviceToHost),
            cudaSuccess);
  EXPECT_THAT(found, ::testing::ElementsAre(2, 4, 6, 8));

  DLManagedTensor* exported = nullptr;
  ASSERT_EQ(stoker_batch_export_output(batch, 0, &exported), STOKER_OK);
  const Tensor imported = from_dlpack(exported);
  EXPECT_EQ(imported.view().data, output.data);
  EXPECT_EQ(imported.device(), Device::gpu(0));
}

}  // namespace
}  // namespace stoker::testing
