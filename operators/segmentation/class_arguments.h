#pragma once

#include <stoker/pipeline/schema.h>

#include <set>

namespace stoker::operators {

/// Which labels of one sample's mask are objects, and how often each is picked.
struct MaskClasses {
  int32_t background = 0;
  /// Without it, every label but the background.
  std::optional<std::span<const int32_t>> labels;
  /// One for each of `labels`, or none if they are alike.
  std::span<const float> weights;

  /// Picks one of `present`. Nothing if none has any weight.
  std::optional<int32_t> pick(const std::set<int32_t>& present, Rng& rng) const;
};

struct ClassArguments {
  PerSample<int32_t> background;
  PerSample<std::vector<int32_t>> classes;
  PerSample<std::vector<float>> class_weights;

  template <class Op>
  static void describe_classes(Schema<Op>& schema) {
    using Self = ClassArguments;
    schema
        .arg("background", &Self::background,
             "The label of no object. By default 0, or if that is in `classes`, one less than "
             "their least.")
        .arg("classes", &Self::classes, "The labels to pick from. By default, all in the mask.")
        .arg("class_weights", &Self::class_weights,
             "The relative chance of each of `classes`, or without those, of the labels from 0 up "
             "that are not the background.");
  }

  /// Checks the arguments that are constant.
  void validate_classes() const;
  MaskClasses read_classes(Sample& sample) const;
};

}  // namespace stoker::operators
