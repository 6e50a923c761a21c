#pragma once

#include <stoker/core/random.h>
#include <stoker/core/shape.h>

#include <vector>

namespace stoker::operators {

/// The base of operators that cut out a window of random area and aspect ratio. Call `describe` and
/// `validate` from the operator's own.
struct RandomCropArguments {
  /// The most attempts that may be asked for, so that an unlucky image cannot stall a batch.
  static constexpr int kMaxAttempts = 1'000'000;

  std::vector<float> random_area = {0.08F, 1.0F};
  std::vector<float> random_aspect_ratio = {3.0F / 4, 4.0F / 3};
  int num_attempts = 10;

  template <class Schema>
  static void describe(Schema& schema) {
    using Self = RandomCropArguments;
    schema.random()
        .arg("random_area", &Self::random_area,
             "The range of the window's share of the image's area, drawn from uniformly.")
        .arg("random_aspect_ratio", &Self::random_aspect_ratio,
             "The range of the window's width over its height. Its logarithm is uniform.")
        .arg("num_attempts", &Self::num_attempts,
             "How many windows to draw before settling for the largest that the ranges allow.");
  }

  void validate() const;

  /// A window over the two axes (height, width), inside an image of that size. It is empty only if
  /// the image is.
  Box random_window(Rng rng, int64_t height, int64_t width) const;
};

}  // namespace stoker::operators
