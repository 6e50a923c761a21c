#include <stoker/operators/segmentation/class_arguments.h>

namespace stoker::operators {
namespace {

void check_class_weights(std::span<const float> weights) {
  const auto is_valid = [](float weight) { return weight >= 0 && std::isfinite(weight); };
  require(std::ranges::all_of(weights, is_valid),
          "'class_weights' must be finite and not negative, but is ", weights);
}

void check_class_count(std::span<const int32_t> labels, std::span<const float> weights) {
  require(labels.size() == weights.size(), "'classes' has ", labels.size(),
          " labels, but 'class_weights' has ", weights.size(), " numbers; give one for each");
}

void check_background(std::span<const int32_t> labels, int32_t background) {
  require(std::ranges::count(labels, background) == 0, "'background' is ", background,
          ", which is also in 'classes'; remove it there");
}

}  // namespace

std::optional<int32_t> MaskClasses::pick(const std::set<int32_t>& present, Rng& rng) const {
  if (!labels) {
    if (present.empty()) {
      return std::nullopt;
    }
    return *std::next(present.begin(), static_cast<int64_t>(rng.below(present.size())));
  }
  // Each label in turn replaces the choice so far, with its share of the weight so far.
  std::optional<int32_t> picked;
  double total = 0;
  for (size_t index = 0; index < labels->size(); ++index) {
    const double weight = weights.empty() ? 1 : weights[index];
    if (weight > 0 && present.contains((*labels)[index])) {
      total += weight;
      if (rng.uniform() < weight / total) {
        picked = (*labels)[index];
      }
    }
  }
  return picked;
}

void ClassArguments::validate_classes() const {
  const auto is_known = [](const PerSampleBase& argument) {
    return argument.given() && argument.is_constant();
  };
  check_class_weights(class_weights.constant());
  if (is_known(classes) && is_known(class_weights)) {
    check_class_count(classes.constant(), class_weights.constant());
  }
  if (is_known(background)) {
    check_background(classes.constant(), background.constant());
  }
}

MaskClasses ClassArguments::read_classes(Sample& sample) const {
  MaskClasses result{.background = background(sample), .weights = class_weights(sample)};
  check_class_weights(result.weights);
  if (classes.given()) {
    const std::span<const int32_t> labels = classes(sample);
    if (class_weights.given()) {
      check_class_count(labels, result.weights);
    }
    if (!background.given() && std::ranges::count(labels, 0) > 0) {
      result.background = convert<int32_t>(int64_t{std::ranges::min(labels)} - 1);
    }
    check_background(labels, result.background);
    result.labels = labels;
  } else if (class_weights.given()) {
    const std::span<int32_t> labels =
        sample.storage().allocate<int32_t>(std::ssize(result.weights));
    int32_t next = 0;
    for (int32_t& label : labels) {
      next += next == result.background ? 1 : 0;
      label = next++;
    }
    result.labels = labels;
  }
  return result;
}

}  // namespace stoker::operators
