#include <stoker/operators/stoker.h>

#include "support/errors.h"

namespace stoker::testing {
namespace {

using ::testing::ElementsAre;

Tensor matrix() {
  return eager("constant", {}, {{"value", {1, 2, 3, 4, 5, 6}}, {"shape", {2, 3}}});
}

/// Collects warnings for as long as it exists.
class Warnings {
 public:
  Warnings() : previous_(set_warning_handler([this](const Warning& w) { seen.push_back(w); })) {}
  ~Warnings() { set_warning_handler(previous_); }

  std::vector<Warning> seen;

 private:
  WarningHandler previous_;
};

TEST(Eager, RunsOnDenseStridedAndBatchedData) {
  const Tensor in = matrix();
  EXPECT_THAT(eager("flip", {in}).values<int>(), ElementsAre(3, 2, 1, 6, 5, 4));
  EXPECT_THAT(eager("flip", {StridedView(in.view()).flip(0)}).values<int>(),
              ElementsAre(6, 5, 4, 3, 2, 1));
  const TensorList flipped = eager_batch("flip", {TensorList({in, in})}, {{"vertical", true}})[0];
  EXPECT_THAT(flipped[1].values<int>(), ElementsAre(6, 5, 4, 3, 2, 1));
  EXPECT_THAT([] { eager("random.uniform", {}); },
              throws<ArgumentError>("cannot be called eagerly"));
}

TEST(Eager, ResizesAsTheManualShows) {
  const Tensor image = eager("ones", {}, {{"shape", {8, 16, 3}}, {"dtype", "uint8"}});
  const stoker::Tensor small = stoker::eager("resize", {image}, {{"resize_shorter", 64}});
  EXPECT_EQ(small.shape(), (Shape{64, 128, 3}));
}

TEST(Eager, OutWarnsThroughTheHandlerOnlyWhenItHadOtherElements) {
  const Warnings warnings;
  Tensor out = Tensor::empty(DType::Int32);
  out.reserve(64);
  const std::byte* const storage = out.memory().get();
  eager_into(out, "flip", {matrix()});
  eager_into(out, "flip", {matrix()});
  EXPECT_TRUE(warnings.seen.empty());

  eager_into(out, "crop", {matrix()}, {{"crop", {2, 1}}});
  EXPECT_THAT(out.values<int>(), ElementsAre(2, 5));
  EXPECT_EQ(out.memory().get(), storage);
  ASSERT_EQ(warnings.seen.size(), 1U);
  EXPECT_EQ(warnings.seen[0].kind, Warning::Kind::Resize);
  EXPECT_THAT(warnings.seen[0].message, ::testing::ContainsRegex(R"(\(2, 3\).*\(2, 1\))"));
}

TEST(Eager, OutIsUntouchedByAnError) {
  Tensor out = matrix();
  Tensor view = out.alias(0, DType::Int32, {6}, {});
  EXPECT_THAT([&] { eager_into(out, "flip", {out}); }, throws<ArgumentError>("overlaps"));
  EXPECT_THAT([&] { eager_into(view, "flip", {matrix()}); },
              throws<ArgumentError>("(6,)", "(2, 3)"));
  EXPECT_THAT([&] { eager_into(out, "flip", {matrix().astype(DType::Int8)}); },
              throws<ArgumentError>("int8"));
  EXPECT_THAT(out.values<int>(), ElementsAre(1, 2, 3, 4, 5, 6));
}

}  // namespace
}  // namespace stoker::testing
