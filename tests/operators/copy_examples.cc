#include "operators/examples.h"

namespace stoker::testing {

Examples copy_examples() {
  return {
      {"_subscript",
       [](In x) {
         const std::vector<std::string> key = {"$1:-2:2", "::-1", "+N", "$1"};
         return fn("_subscript", {x.image, x.flag}, {{"key", key}});
       }},
      {"cat", [](In x) { return fn("cat", {x.image, fn("flip", x.image)}, {{"axis_name", "C"}}); }},
      {"cat", [](In x) { return fn("cat", {x.image, fn("flip", x.image), x.image}); }},
      {"copy", [](In x) { return fn("copy", x.matrix); }},
      {"slice",
       [](In x) {
         return fn("slice", fn("decoders.image", x.encoded),
                   {{"start", {-2, 1}},
                    {"shape", {12, 2}},
                    {"axis_names", "WC"},
                    {"out_of_bounds_policy", "pad"},
                    {"fill_values", {7, 8}},
                    {"dtype", DType::Float16}});
       }},
      {"slice",
       [](In x) {
         return fn("slice", {x.image, x.flag, fn("cast", x.ratio * 20, {{"dtype", DType::Int32}})},
                   {{"axis_names", "H"}, {"out_of_bounds_policy", "pad"}});
       }},
      {"stack", [](In x) { return fn("stack", {x.matrix, x.matrix * 2}, {{"axis", -1}}); }},
      {"transpose", [](In x) { return fn("transpose", x.image, {{"perm", {2, 0, 1}}}); }},
  };
}

}  // namespace stoker::testing
