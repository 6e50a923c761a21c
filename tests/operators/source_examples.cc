#include "operators/examples.h"

namespace stoker::testing {

Examples source_examples() {
  return {
      {"_arithmetic", [](In x) { return -(x.image * x.ratio + 1) / 2.5; }},
      {"_arithmetic", [](In x) { return x.image * (1 - x.ratio) + x.image % (x.flag + 2); }},
      {"_arithmetic", [](In x) { return (x.matrix > x.ratio) & (x.matrix * x.matrix <= 40); }},
      {"_merge",
       [](In x) {
         const auto [then, otherwise] = fn<2>("_if", x.flag);
         const DataNode cropped = fn("crop", x.image, {{"crop", {5, 6}}, {"_when", then}});
         const DataNode padded = fn("pad", x.image, {{"_when", otherwise}});
         return fn("_merge", {cropped, padded, then});
       }},
      {"constant", [](In) { return fn("constant", {{"value", 3}, {"shape", {2, 2}}}); }},
      {"external_source", [](In x) { return x.matrix; }},
      {"random.choice", [](In x) { return fn("random.choice", x.matrix, {{"shape", 3}}); }},
      {"random.coin_flip", [](In x) { return fn("random.coin_flip", {{"probability", x.ratio}}); }},
      {"random.normal", [](In x) { return fn("random.normal", x.matrix); }},
      {"random.uniform",
       [](In) { return fn("random.uniform", {{"range", {2, 5}}, {"shape", 4}}); }},
      {"readers.file",
       [](In x) {
         return fn<2>("readers.file", {{"file_root", x.folder}, {"random_shuffle", true}})[0];
       }},
      {"readers.mix",
       [](In x) {
         const auto a = fn<2>("readers.file", {{"file_root", x.folder}});
         const auto b = fn<2>("readers.file", {{"file_root", x.folder}, {"split", {0.0, 0.5}}});
         return fn<2>("readers.mix", {a[0], a[1], b[0], b[1]},
                      {{"num_outputs", 2}, {"weights", {1, 2}}})[0];
       }},
  };
}

}  // namespace stoker::testing
