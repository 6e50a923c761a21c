// The executor writes straight into the output batch only if every extent is inferred.

#include <stoker/operators/builtin.h>
#include <stoker/pipeline/inference.h>
#include <stoker/pipeline/node.h>

#include <gtest/gtest.h>

namespace stoker::operators {
namespace {

constexpr int64_t kAny = kUnknownExtent;

DataNode call(std::string_view name, std::vector<DataNode> inputs, Arguments arguments) {
  return make_node(default_registry().find(name), std::move(inputs), std::move(arguments),
                   "test")[0];
}

// The shape that an operator infers for uint8 "HWC" images of `shape`.
Shape inferred(std::string_view name, const Shape& shape, Arguments arguments) {
  const DataNode result = call(name, {call("external_source", {}, {})}, std::move(arguments));
  const Node& node = *result.producer();
  std::vector<TensorSpec> specs(node.inputs.size(), {DType::Float32});
  specs[0] = {DType::UInt8, shape, "HWC"};
  return infer_outputs(node, *node.instantiate(), specs)[0].shape;
}

TEST(CropInference, AConstantWindowIsKnownForAnyImage) {
  const Shape any{kAny, kAny, 3};
  const DataNode number = call("constant", {}, {{"value", 1.0}});
  EXPECT_EQ(inferred("crop", any, {{"crop", {8, 9}}, {"crop_pos_x", number}}), (Shape{8, 9, 3}));
  EXPECT_EQ(inferred("crop", any, {{"crop_h", 8}, {"crop_w", number}}), (Shape{8, kAny, 3}));
  EXPECT_EQ(inferred("crop_mirror_normalize", any,
                     {{"crop", {8, 9}}, {"mirror", number}, {"pad_output", true}}),
            (Shape{4, 8, 9}));
}

TEST(CropInference, KnownExtentsPassThrough) {
  EXPECT_EQ(inferred("flip", {5, kAny, 3}, {}), (Shape{5, kAny, 3}));
  EXPECT_EQ(inferred("crop_mirror_normalize", {5, 6, 3}, {}), (Shape{3, 5, 6}));
  EXPECT_EQ(
      inferred("crop", {5, kAny, 3}, {{"crop", {8, 9}}, {"out_of_bounds_policy", "trim_to_shape"}}),
      (Shape{5, kAny, 3}));
}

}  // namespace
}  // namespace stoker::operators
