#include "operators/examples.h"

namespace stoker::testing {

Examples shape_and_value_examples() {
  return {
      {"cast", [](In x) { return fn("cast", x.matrix, {{"dtype", DType::Int8}}); }},
      {"cast_like", [](In x) { return fn("cast_like", {x.image, x.matrix}); }},
      {"expand_dims",
       [](In x) { return fn("expand_dims", x.matrix, {{"axes", 0}, {"new_axis_names", "C"}}); }},
      {"full", [](In x) { return fn("full", x.ratio, {{"shape", fn("shapes", x.matrix)}}); }},
      {"full_like", [](In x) { return fn("full_like", {x.matrix, x.flag}); }},
      {"full_like", [](In x) { return fn("full_like", {x.image, x.ratio}); }},
      {"lookup_table",
       [](In x) { return fn("lookup_table", x.image, {{"keys", {1, 9}}, {"values", {4, 5}}}); }},
      {"one_hot", [](In x) { return fn("one_hot", x.image, {{"num_classes", 256}, {"axis", 1}}); }},
      {"ones", [](In) { return fn("ones", {{"shape", {2, 3}}}); }},
      {"ones_like", [](In x) { return fn("ones_like", x.image); }},
      {"pad", [](In x) { return fn("pad", x.matrix, {{"align", 4}, {"fill_value", x.ratio}}); }},
      {"pad",
       [](In x) {
         return fn("pad", x.image, {{"pad_width", {1, 2, 30, 4}}, {"mode", "reflect"}});
       }},
      {"pad_sequence",
       [](In x) {
         return fn<3>("pad_sequence", x.matrix,
                      {{"max_length", 3}, {"truncation_side", "left"}, {"align", 4}})[0];
       }},
      {"pad_sequence",
       [](In x) {
         return fn<3>("pad_sequence", x.image, {{"padding_side", "left"}, {"fill_value", 7}})[0];
       }},
      {"pad_sequence",
       [](In x) { return fn<3>("pad_sequence", x.matrix, {{"max_length", 3}, {"length", 5}})[1]; }},
      {"reinterpret", [](In x) { return fn("reinterpret", x.matrix, {{"dtype", DType::Int16}}); }},
      {"reshape", [](In x) { return fn("reshape", x.image, {{"shape", {-1, 3}}}); }},
      {"shapes", [](In x) { return fn("shapes", x.image); }},
      {"squeeze",
       [](In x) {
         return fn("squeeze", fn("expand_dims", x.image, {{"axes", 1}}), {{"axes", 1}});
       }},
      {"zeros", [](In x) { return fn("zeros", {{"shape", fn("shapes", x.matrix)}}); }},
      {"zeros_like", [](In x) { return fn("zeros_like", x.matrix); }},
  };
}

}  // namespace stoker::testing
