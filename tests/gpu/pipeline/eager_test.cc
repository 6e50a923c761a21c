#include <stoker/operators/builtin.h>
#include <stoker/pipeline/eager/eager_call.h>
#include <stoker/scratchpad/gpu/gpu_device.h>

#include "gpu/pipeline/pipeline_testing.h"
#include "support/errors.h"

namespace stoker::testing {
namespace {

using ::testing::ElementsAre;

constexpr Device kGpu = Device::gpu();

std::vector<int32_t> values_of(const Tensor& tensor) { return flat(TensorList({tensor})); }

Tensor matrix() { return ramps({6})[0].alias(0, DType::Int32, {2, 3}, {}).to(kGpu); }

TEST(GpuTensors, MoveConvertAndGather) {
  const Tensor tensor = matrix();
  EXPECT_EQ(tensor.device(), kGpu);
  EXPECT_THAT([&] { tensor.values<int32_t>(); }, throws<ArgumentError>("gpu:0", "to("));
  EXPECT_THAT(tensor.astype(DType::Float32).to({}).values<float>(), ElementsAre(0, 1, 2, 3, 4, 5));

  const TensorList rows = TensorList::split(tensor);
  const Tensor swapped = TensorList({rows[1], rows[0]}).as_tensor();
  EXPECT_EQ(swapped.device(), kGpu);
  EXPECT_THAT(values_of(swapped), ElementsAre(3, 4, 5, 0, 1, 2));
  EXPECT_THAT(values_of(StridedTensor(tensor).permuted({1, 0}).to_dense()),
              ElementsAre(0, 3, 1, 4, 2, 5));

  Tensor grown = tensor;
  grown.reserve(1000);
  EXPECT_THAT(values_of(grown), ElementsAre(0, 1, 2, 3, 4, 5));
}

TEST(GpuEager, TakesStridedInputAndHostScalars) {
  const StridedTensor transposed = StridedTensor(matrix()).permuted({1, 0});
  const Tensor ten = ramps({1}, 10)[0].alias(0, DType::Int32, {}, {});
  const Tensor sum = eager("_arithmetic", {transposed, ten}, {{"op", "add"}});
  EXPECT_EQ(sum.device(), kGpu);
  EXPECT_THAT(values_of(sum), ElementsAre(10, 13, 11, 14, 12, 15));
  EXPECT_THAT(values_of(eager("copy", {ramps({2})[0]}, {{"device", "gpu"}})), ElementsAre(0, 1));
}

TEST(GpuEager, RefusesMixedDevices) {
  const Tensor gpu = matrix();
  Tensor host = gpu.to({});
  EXPECT_THAT(([&] { eager("cat", {gpu, host}); }),
              throws<ArgumentError>("input 0 is on gpu:0, but input 1 is on cpu", ".to("));
  EXPECT_THAT([&] { eager_into(host, "copy", {gpu}); },
              throws<ArgumentError>("'out' is on cpu", "gpu:0"));
}

TEST(GpuEager, WritesIntoOut) {
  Tensor out = Tensor::empty(DType::Int32, kGpu);
  eager_into(out, "transpose", {matrix()}, {{"perm", {1, 0}}});
  EXPECT_THAT(values_of(out), ElementsAre(0, 3, 1, 4, 2, 5));
  const std::byte* const memory = out.memory().get();
  eager_into(out, "_arithmetic", {out}, {{"op", "neg"}});
  EXPECT_EQ(out.memory().get(), memory);
  EXPECT_THAT(values_of(out), ElementsAre(0, -3, -1, -4, -2, -5));
}

TEST(GpuEager, GivenAStreamItBehavesAsIfQueuedThere) {
  GpuDevice& gpu = GpuDevice::at(0);
  const std::shared_ptr<const GpuStream> stream = gpu.make_stream();
  const Tensor pinned(gpu.allocate_pinned(48), DType::Int32, {12});
  const std::span<int32_t> host = pinned.mutable_view().values<int32_t>();
  std::ranges::copy(std::array{1, 2, 3, 4, 5, 6}, host.begin());
  const Tensor in(gpu.allocate(8), DType::Int32, {2}, {}, kGpu);
  for (int step = 0; step < 3; ++step) {
    gpu.copy(*stream, in.memory().get(), &host[2 * step], 8);
    const EagerCall call{.schema = &default_registry().find("_arithmetic"),
                         .inputs = {{in}},
                         .arguments = {{"op", "neg"}},
                         .stream = *stream};
    gpu.copy(*stream, &host[6 + 2 * step], call.run().outputs[0][0].memory().get(), 8);
  }
  gpu.record(*stream)->wait();
  EXPECT_THAT(host.subspan(6), ElementsAre(-1, -2, -3, -4, -5, -6));
}

}  // namespace
}  // namespace stoker::testing
