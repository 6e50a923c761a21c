#include <stoker/testing.h>

namespace {

using stoker::testing::ExampleInputs;

class Solarize : public testing::Test {
 protected:
  void SetUp() override { stoker::load_plugin(PLUGIN); }

  static stoker::DataNode example(const ExampleInputs& in) {
    return stoker::fn("example.solarize", in.image, {{"threshold", in.flag * 100 + 50}});
  }
};

TEST_F(Solarize, PassesTheCommonChecks) {
  stoker::testing::check_operator("example.solarize", example);
}

TEST_F(Solarize, GivesTheSameOnTheGpu) {
  stoker::testing::check_operator_on_gpu("example.solarize", example);
}

TEST_F(Solarize, InvertsFromTheThresholdUp) {
  const auto in = stoker::Tensor::allocate(stoker::DType::UInt8, {4});
  std::ranges::copy(std::array{0, 99, 100, 255}, in.mutable_view().values<uint8_t>().begin());
  const stoker::Tensor out = stoker::eager("example.solarize", {in}, {{"threshold", 100}});
  const std::span<const uint8_t> values = out.values<uint8_t>();
  EXPECT_EQ(std::vector<int>(values.begin(), values.end()), (std::vector{0, 99, 155, 0}));
}

}  // namespace
