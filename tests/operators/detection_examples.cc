#include "operators/examples.h"

namespace stoker::testing {
namespace {

/// Relative boxes as left, top, right and bottom, one for each column of the matrix.
DataNode example_boxes(In x) {
  const DataNode corners = fn("constant", {{"value", {0.2F, 0.2F, 0.7F, 0.7F}}});
  return fn("transpose", x.matrix, {{"perm", {1, 0}}, {"output_layout", "**"}}) / 50 + corners;
}

DataNode example_box_labels(In x) {
  const DataNode sums = fn("reductions.sum", math::abs(x.matrix), {{"axes", 0}});
  return fn("cast", sums, {{"dtype", DType::Int32}});
}

DataNode example_integers(const std::vector<int32_t>& values, const Shape& shape) {
  const ConstTensorView view{reinterpret_cast<const std::byte*>(values.data()), DType::Int32,
                             shape};
  return fn("constant", {{"value", Tensor::copy_of(view)}});
}

DataNode encode_example_boxes(In x, bool offset) {
  std::vector<float> anchors;
  for (int index = 0; index < 300; ++index) {
    const float left = 0.02F * (index % 20);
    const float top = 0.03F * (index % 15);
    anchors.insert(anchors.end(), {left, top, left + 0.5F, top + 0.3F + 0.001F * index});
  }
  return fn<2>("box_encoder", {example_boxes(x), example_box_labels(x)},
               {{"anchors", anchors}, {"offset", offset}, {"criteria", 0.7}})[0];
}

}  // namespace

Examples detection_examples() {
  return {
      {"bb_flip",
       [](In x) {
         return fn("bb_flip", example_boxes(x), {{"vertical", x.flag}, {"ltrb", true}});
       }},
      {"bbox_paste",
       [](In x) {
         return fn("bbox_paste", example_boxes(x), {{"ratio", 2.5}, {"paste_x", x.ratio}});
       }},
      {"box_encoder", [](In x) { return encode_example_boxes(x, false); }},
      {"box_encoder", [](In x) { return encode_example_boxes(x, true); }},
      {"random_bbox_crop",
       [](In x) {
         return fn<5>("random_bbox_crop", {example_boxes(x), example_box_labels(x)},
                      {{"scaling", {0.3, 1.0}},
                       {"aspect_ratio", {0.5, 2.0}},
                       {"thresholds", {0.0, 0.1, 0.9}},
                       {"output_bbox_indices", true}})[0];
       }},
      {"roi_random_crop",
       [](In x) {
         return fn("roi_random_crop", x.image,
                   {{"crop_shape", {5, 2, 3}}, {"roi_start", {3, 1, 0}}, {"roi_end", {5, 8, 3}}});
       }},
      {"segmentation.random_mask_pixel",
       [](In x) {
         return fn("segmentation.random_mask_pixel", x.image,
                   {{"foreground", x.flag}, {"threshold", 250}});
       }},
      {"segmentation.random_object_bbox",
       [](In x) {
         const DataNode mask = fn("cast", x.image / 100, {{"dtype", DType::Int16}});
         return fn<3>("segmentation.random_object_bbox", mask,
                      {{"foreground_prob", x.ratio}, {"k_largest", 3}, {"output_class", true}})[0];
       }},
      {"segmentation.select_masks",
       [](In x) {
         const DataNode polygons = example_integers({0, 0, 1, 1, 1, 3, 2, 3, 4}, {3, 3});
         return fn<2>("segmentation.select_masks",
                      {example_integers({2, 0, 1}, {3}), polygons, x.matrix})[0];
       }},
      {"ssd_random_crop",
       [](In x) {
         return fn<3>("ssd_random_crop", {x.image, example_boxes(x), example_box_labels(x)})[0];
       }},
  };
}

}  // namespace stoker::testing
