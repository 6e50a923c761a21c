#pragma once

#include <stoker/core/tensor_view.h>
#include <stoker/pipeline/tensor_spec.h>
#include <stoker/scratchpad/scratchpad.h>

#include <optional>

namespace stoker::operators {

/// The base of operators that turn two labels into one vector of class weights.
struct SoftLabels {
  static constexpr int64_t kMaxClasses = int64_t{1} << 24;

  std::optional<int64_t> num_classes;
  double label_smoothing = 0;

  template <class Schema>
  static void describe(Schema& schema) {
    schema
        .arg("num_classes", &SoftLabels::num_classes,
             "The length of the output's labels. It is needed for class numbers.")
        .arg("label_smoothing", &SoftLabels::label_smoothing,
             "The share of each label, from 0 to 1, that is spread evenly over all classes.");
  }

  void validate() const;

  TensorSpec infer_labels(const TensorSpec& labels) const;

  /// Throws unless `label` is a class number, or a vector as long as that of `first`, the batch's.
  void check_label(const ConstTensorView& label, const ConstTensorView& first) const;

  /// `weight` of `own` and the rest of `other`, smoothed, in `storage`. Both have been checked.
  TensorView mixed_label(const ConstTensorView& own, const ConstTensorView& other, double weight,
                         Scratchpad& storage) const;
};

}  // namespace stoker::operators
