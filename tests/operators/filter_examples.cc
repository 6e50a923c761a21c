#include "operators/examples.h"

namespace stoker::testing {
namespace {

/// Weights that differ from sample to sample.
DataNode filter_weights(In x, const std::vector<int64_t>& shape) {
  const std::vector<double> weights = {0.5, -0.25, 0.125, 0.3, 0.9, -0.1};
  return fn("constant", {{"fdata", weights}, {"shape", shape}}) * x.ratio;
}

DataNode as_filtered_volume(In x) { return fn("reshape", x.image, {{"layout", "DHW"}}); }

Tensor two_rows(double first, double second, double third, double fourth) {
  const std::array values = {first, second, third, fourth};
  return Tensor::copy_of({reinterpret_cast<const std::byte*>(&values), DType::Float64, {2, 2}});
}

}  // namespace

Examples filter_examples() {
  return {
      {"erase",
       [](In x) {
         return fn(
             "erase", x.image,
             {{"anchor", {1, 2, 3, -1}}, {"shape", {4, 4, 90, 5}}, {"fill_value", {1, 2, 3}}});
       }},
      {"experimental.filter",
       [](In x) { return fn("experimental.filter", {x.image, filter_weights(x, {2, 3})}); }},
      {"experimental.filter",
       [](In x) {
         return fn("experimental.filter",
                   {as_filtered_volume(x), filter_weights(x, {3, 1, 2}), x.ratio},
                   {{"border", "constant"}, {"dtype", DType::Float32}});
       }},
      {"gaussian_blur", [](In x) { return fn("gaussian_blur", x.image, {{"sigma", x.ratio}}); }},
      {"gaussian_blur",
       [](In x) { return fn("gaussian_blur", as_filtered_volume(x), {{"window_size", 5}}); }},
      {"grid_mask",
       [](In x) { return fn("grid_mask", x.image, {{"tile", 5}, {"angle", x.ratio}}); }},
      {"laplacian", [](In x) { return fn("laplacian", x.matrix, {{"scale", x.ratio}}); }},
      {"multi_paste",
       [](In x) {
         return fn("multi_paste", x.image,
                   {{"in_ids", {2, 0}},
                    {"output_size", {9, 10}},
                    {"shapes", two_rows(6, 7, 5, 4)},
                    {"out_anchors", two_rows(0, 1, 3, 5)}});
       }},
      {"multi_paste",
       [](In x) {
         return fn("multi_paste", {x.image, fn("flip", x.image)},
                   {{"shapes_rel", two_rows(1, 0.7, 0.5, 1)}, {"dtype", DType::Float32}});
       }},
      {"paste",
       [](In x) {
         return fn("paste", x.image,
                   {{"ratio", 1.6}, {"paste_x", x.ratio}, {"fill_value", {9, 8, 7}}});
       }},
      {"random_erasing", [](In x) { return fn("random_erasing", x.image, {{"fill_value", 7}}); }},
      {"random_erasing",
       [](In x) {
         return fn("random_erasing", fn("cast", x.image, {{"dtype", DType::Float16}}),
                   {{"probability", 0.9}, {"random_fill", true}});
       }},
      {"spec_augment",
       [](In x) {
         return fn("spec_augment", x.matrix,
                   {{"layout", "ft"},
                    {"max_freq_width", 2},
                    {"max_time_share", x.ratio},
                    {"fill_with_mean", true}});
       }},
  };
}

}  // namespace stoker::testing
