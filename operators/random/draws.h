#pragma once

#include <stoker/pipeline/per_sample.h>

#include <optional>
#include <vector>

namespace stoker::operators {

/// The base of the random operators: how many values a sample draws. That is given by `shape` or by
/// an optional input whose shape is copied, and is otherwise one.
struct Draws {
  PerSample<std::vector<int64_t>> shape;

  /// Adds the optional input, which must be the operator's last, and `shape`.
  template <class Schema>
  static void describe(Schema& schema) {
    schema.random()
        .optional_input("shape_like", "Draw one value for each element of this input.")
        .elements_unread()
        .arg("shape", &Draws::shape,
             "The shape to fill with draws. Without it or `shape_like`, a sample is one draw.");
  }

  void validate() const;

  /// What is known of the draws' shape. Empty while even its rank is not.
  std::optional<Shape> infer_shape(const InputSpecs& inputs, int shape_like_input = 0) const;

  /// The spec of an output that is the draws themselves.
  std::optional<TensorSpec> infer_spec(const InputSpecs& inputs, DType dtype) const;

  Shape shape_for(Sample& sample, int shape_like_input = 0) const;
};

/// Fills `out` with entries of `entry_bytes`, each the one of `entries` that `rng.below` picks.
void fill_with_picks(std::span<std::byte> out, std::span<const std::byte> entries,
                     size_t entry_bytes, Rng& rng);

/// Sets each element of `out`, in order, to `draw()` converted to its type.
template <class Draw>
void fill_with_draws(const TensorView& out, Draw draw) {
  visit_dtype(out.dtype, [&]<class T>() {
    for (T& element : out.values<T>()) {
      element = convert<T>(draw());
    }
  });
}

}  // namespace stoker::operators
