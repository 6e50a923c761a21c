#include <stoker/pipeline/node.h>

#include "gpu/pipeline/pipeline_testing.h"
#include "support/errors.h"

namespace stoker::testing {
namespace {

using ::testing::ElementsAre;

TEST(Placement, FollowsTheInputsUnlessTold) {
  const DataNode x = input("x");
  EXPECT_FALSE(fn("copy", x).is_on_gpu());
  EXPECT_TRUE(fn("copy", x.gpu()).is_on_gpu());
  EXPECT_TRUE(fn("copy", x, {{"device", "gpu"}}).is_on_gpu());
  EXPECT_TRUE(fn("decoders.image", x, {{"device", "mixed"}}).is_on_gpu());
  EXPECT_FALSE(fn("shapes", x.gpu(), {{"device", "cpu"}}).is_on_gpu());
  EXPECT_EQ(x.cpu().producer(), x.producer());
}

TEST(Placement, RefusesWhatCannotBeDoneAndSaysHowToFixIt) {
  const DataNode x = input("x", {{"dtype", DType::Int32}, {"layout", "t"}});
  EXPECT_THAT(
      [&] { fn("cat", {x.gpu(), x}); },
      throws<ArgumentError>("input 0 is on gpu, but input 1 is on cpu", ".gpu() on input 1"));
  EXPECT_THAT([&] { x + x.gpu(); },
              throws<ArgumentError>("input 1 is on gpu", "input 0 is on cpu"));
  EXPECT_THAT(([&] { fn("copy", x.gpu(), {{"device", "cpu"}}); }), throws<ArgumentError>(".cpu()"));
  EXPECT_THAT(([&] { fn("copy", x, {{"device", "mixed"}}); }), throws<ArgumentError>("decoders"));
  EXPECT_THAT([&] { fn("peek_image_shape", x.gpu()); }, throws<ArgumentError>("only on the CPU"));
  EXPECT_THAT(([&] { fn("pad", x.gpu(), {{"shape", x.gpu()}}); }),
              throws<ArgumentError>("argument 'shape' is on the GPU", ".cpu()"));
}

TEST(Placement, ScalarsAndConstantsFollowAGpuOperand) {
  const DataNode x = input("x");
  const DataNode row = fn("constant", {{"value", {10, 20}}});
  Pipeline pipeline(
      {fn("cast", x.gpu() * row + x.gpu() * 0 + input("y"), {{"dtype", DType::Int32}})}, {2});
  pipeline.feed_input("x", ramps({2, 2}));
  pipeline.feed_input("y", TensorList::split(ramps({2}, 5)[0]));
  EXPECT_THAT(flat(pipeline.run()[0]), ElementsAre(5, 25, 26, 66));
}

TEST(Placement, FedDataThatProvesNoScalarIsRefused) {
  Pipeline pipeline({input("x").gpu() + input("y")}, {2});
  pipeline.feed_input("x", ramps({2, 2}));
  pipeline.feed_input("y", ramps({2, 2}));
  EXPECT_THAT([&] { pipeline.run(); }, throws<ArgumentError>("input 1 is on cpu", ".gpu()"));
}

TEST(Placement, AGpuThatIsNotThereIsNamedWithTheLineThatAsked) {
  EXPECT_THAT(([] { Pipeline({input("x").gpu()}, {.batch_size = 1, .device_id = 99}); }),
              throws<GpuError>("placement_test.cc:", "gpu:99", "'device_id'"));
  Pipeline on_cpu({input("x")}, {.batch_size = 1, .device_id = 99});
  on_cpu.feed_input("x", ramps({2}));
  EXPECT_THAT(flat(on_cpu.run()[0]), ElementsAre(0, 1));
}

}  // namespace
}  // namespace stoker::testing
