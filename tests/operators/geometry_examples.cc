#include "operators/examples.h"

namespace stoker::testing {
namespace {

DataNode turning(In x) {
  return fn("transforms.rotation", {{"angle", x.ratio * 100}, {"center", {9, 7}}});
}

/// The image's rows as frames, its columns as rows and its channels as columns.
DataNode rows_as_frames(In x) { return fn("reshape", x.image, {{"layout", "FHW"}}); }

DataNode rows_as_planes(In x) { return fn("reshape", x.image, {{"layout", "DHW"}}); }

DataNode float_pixels(In x) { return fn("cast", x.image, {{"dtype", DType::Float32}}); }

/// A value for each row of the image.
DataNode mean_per_row(In x) {
  return fn("per_frame", fn("reductions.mean", x.image, {{"axes", {1, 2}}}), {{"replace", true}});
}

}  // namespace

Examples geometry_examples() {
  return {
      {"bbox_rotate",
       [](In x) {
         const DataNode boxes = fn("transpose", x.matrix, {{"perm", {1, 0}}});
         return fn<2>(
             "bbox_rotate", {boxes, boxes},
             {{"angle", x.ratio * 200}, {"input_shape", {8, 9}}, {"bbox_normalized", false}})[0];
       }},
      {"coord_flip",
       [](In x) {
         return fn("coord_flip", float_pixels(x), {{"flip_z", x.flag}, {"center_x", x.ratio}});
       }},
      {"coord_transform",
       [](In x) { return fn("coord_transform", x.image, {{"M", {1, 0, 0.5, -2, 3, 0.1}}}); }},
      {"coord_transform",
       [](In x) {
         return fn("coord_transform", rows_as_frames(x),
                   {{"M", x.ratio}, {"T", mean_per_row(x)}, {"dtype", DType::UInt8}});
       }},
      {"experimental.tensor_resize",
       [](In x) {
         return fn("experimental.tensor_resize", x.image,
                   {{"scales", x.flag + 1}, {"alignment", 0}});
       }},
      {"experimental.tensor_resize",
       [](In x) {
         return fn("experimental.tensor_resize", x.matrix, {{"sizes", 9}, {"axis_names", "t"}});
       }},
      {"random_crop_generator",
       [](In x) { return fn<2>("random_crop_generator", fn("shapes", x.image))[0]; }},
      {"rotate",
       [](In x) { return fn("rotate", x.image, {{"angle", x.ratio * 300}, {"fill_value", 9}}); }},
      {"rotate",
       [](In x) {
         return fn("rotate", rows_as_frames(x), {{"angle", mean_per_row(x)}, {"size", {5, 4}}});
       }},
      {"rotate",
       [](In x) {
         return fn("rotate", rows_as_planes(x),
                   {{"angle", x.ratio * 20},
                    {"axis", {1, 2, 3}},
                    {"keep_size", true},
                    {"fill_value", 200},
                    {"dtype", DType::Float16}});
       }},
      {"transforms.combine",
       [](In x) {
         return fn("transforms.combine", {turning(x), fn("transforms.scale", {{"scale", {2, 3}}})});
       }},
      {"transforms.crop",
       [](In x) { return fn("transforms.crop", {{"from_start", x.ratio}, {"to_end", {4, 5}}}); }},
      {"transforms.rotation", turning},
      {"transforms.scale",
       [](In x) { return fn("transforms.scale", {{"scale", mean_per_row(x)}, {"ndim", 3}}); }},
      {"transforms.shear",
       [](In x) { return fn("transforms.shear", {{"angles", {10, 20}}, {"center", x.ratio}}); }},
      {"transforms.translation",
       [](In x) { return fn("transforms.translation", {{"offset", x.ratio}}); }},
      {"warp_affine", [](In x) { return fn("warp_affine", {float_pixels(x), turning(x)}); }},
      {"warp_affine",
       [](In x) {
         return fn("warp_affine", fn("cast", x.image, {{"dtype", DType::Int64}}),
                   {{"matrix", turning(x)},
                    {"size", {9, 40}},
                    {"interp_type", x.flag},
                    {"fill_value", -1}});
       }},
  };
}

}  // namespace stoker::testing
