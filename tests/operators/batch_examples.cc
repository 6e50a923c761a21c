#include "operators/examples.h"

namespace stoker::testing {
namespace {

DataNode frames_of(const DataNode& data) { return fn("per_frame", data, {{"replace", true}}); }

DataNode equal_crops(In x, const char* dtype) {
  return fn("crop", x.image, {{"crop", {7, 9}}, {"dtype", dtype}, {"out_of_bounds_policy", "pad"}});
}

DataNode mix_of(const char* name, In x, const char* dtype, Arguments arguments) {
  arguments.push_back({"num_classes", 3});
  return fn<2>(name, {equal_crops(x, dtype), x.flag}, std::move(arguments))[0];
}

}  // namespace

Examples batch_examples() {
  return {
      {"batch_permutation", [](In) { return fn("batch_permutation"); }},
      {"cutmix", [](In x) { return mix_of("cutmix", x, "uint8", {{"per_sample", true}}); }},
      {"element_extract",
       [](In x) {
         return fn<2>("element_extract", frames_of(x.matrix), {{"element_map", {3, 1}}})[0];
       }},
      {"mixup", [](In x) { return mix_of("mixup", x, "uint8", {{"label_smoothing", 0.1}}); }},
      {"mixup",
       [](In x) {
         return mix_of(
             "mixup", x, "float32",
             {{"per_sample", true}, {"probability", x.ratio}, {"cutmix_probability", 0.5}});
       }},
      {"per_frame", [](In x) { return frames_of(x.matrix); }},
      {"permute_batch",
       [](In x) { return fn("permute_batch", x.image, {{"indices", fn("batch_permutation")}}); }},
      {"sequence_rearrange",
       [](In x) {
         return fn("sequence_rearrange", frames_of(x.matrix), {{"new_order", {3, 2, 1, 1, 1, 0}}});
       }},
  };
}

}  // namespace stoker::testing
