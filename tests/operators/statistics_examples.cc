#include "operators/examples.h"

namespace stoker::testing {
namespace {

DataNode about_the_mean(std::string_view name, const DataNode& matrix) {
  const DataNode mean = fn("reductions.mean", matrix, {{"axes", 1}});
  return fn(name, {matrix, mean}, {{"axes", 1}, {"ddof", 1}});
}

}  // namespace

Examples statistics_examples() {
  return {
      {"normalize", [](In x) { return fn("normalize", x.image, {{"axis_names", "HW"}}); }},
      {"normalize", [](In x) { return fn("normalize", x.matrix, {{"stddev", x.ratio}}); }},
      {"normalize", [](In x) { return fn("normalize", x.matrix, {{"axes", 1}, {"batch", true}}); }},
      {"normalize",
       [](In x) {
         return fn(
             "normalize", x.image,
             {{"axis_names", "HW"}, {"batch", true}, {"mean", 100}, {"dtype", DType::Float16}});
       }},
      {"reductions.max", [](In x) { return fn("reductions.max", x.image, {{"axes", -1}}); }},
      {"reductions.mean", [](In x) { return fn("reductions.mean", x.image, {{"axes", {0, 1}}}); }},
      {"reductions.mean_square", [](In x) { return fn("reductions.mean_square", x.matrix); }},
      {"reductions.min", [](In x) { return fn("reductions.min", x.matrix, {{"axes", 1}}); }},
      {"reductions.rms", [](In x) { return fn("reductions.rms", x.matrix, {{"axes", 0}}); }},
      {"reductions.std_dev", [](In x) { return about_the_mean("reductions.std_dev", x.matrix); }},
      {"reductions.sum", [](In x) { return fn("reductions.sum", x.image, {{"keep_dims", true}}); }},
      {"reductions.variance", [](In x) { return about_the_mean("reductions.variance", x.matrix); }},
  };
}

}  // namespace stoker::testing
