#pragma once

#include <stoker/operators/define.h>
#include <stoker/operators/transforms/affine.h>
#include <stoker/operators/transforms/frame_values.h>

namespace stoker::operators {

/// A value for each coordinate.
using TransformPoint = std::array<double, Affine::kMaxDimensions>;

/// `values`, of which there must be `dimensions`, or one for all. They must be finite.
TransformPoint point_of(std::string_view name, std::span<const float> values, int dimensions);

/// `transform`, moved so that it leaves the point `center` in place, if that is given.
Affine about_center(const Affine& transform, const PerSample<std::vector<float>>& center,
                    const FrameValues& values);

/// The dimensions that lists of these lengths imply, or if none has several values, `otherwise`.
int64_t dimensions_of(std::initializer_list<size_t> lengths, int64_t otherwise);

/// What the operators that return a transform share. They apply their inputs in turn, and then a
/// transform of their own, if they have one.
struct TransformArguments {
  /// Gives the operator's own transform. It is told the inputs' dimensions, or else 1.
  using Make = std::optional<FunctionRef<Affine(const FrameValues&, int64_t)>>;

  bool reverse_order = false;

  TensorSpec transform_spec(const InputSpecs& inputs, ArgumentList arguments, Make make) const;
  void output_transform(Sample& sample, ArgumentList arguments, Make make) const;

 private:
  Affine combined(const Frame& frame, Make make) const;
};

/// The base of an `Op` with `arguments()`, an array of those that are `PerSample`, and `make`.
template <class Op>
struct TransformOperator : TransformArguments {
  static void describe_input(Schema<Op>& schema) {
    schema
        .optional_input("transform",
                        "A matrix of shape (n, n + 1), or a sequence of them, to apply first.")
        .arg("reverse_order", &TransformArguments::reverse_order, "Apply the input last.");
  }

  TensorSpec infer(const InputSpecs& inputs) const {
    return transform_spec(inputs, op().arguments(), maker());
  }

  void run(Sample& sample) const { output_transform(sample, op().arguments(), maker()); }

 private:
  friend Op;
  TransformOperator() = default;

  const Op& op() const { return static_cast<const Op&>(*this); }

  auto maker() const {
    return [this](const FrameValues& values, int64_t given) { return op().make(values, given); };
  }
};

}  // namespace stoker::operators
