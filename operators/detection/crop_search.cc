#include <stoker/operators/detection/crop_search.h>

namespace stoker::operators {

std::span<const EnumName> enum_names(OverlapMeasure /*unused*/) {
  static constexpr EnumName kNames[] = {{OverlapMeasure::Union, "iou"},
                                        {OverlapMeasure::Box, "overlap"}};
  return kNames;
}

void CropSearch::validate_search() const {
  const auto is_share = [](float value) { return value >= 0 && value <= 1; };
  require(!thresholds.empty() && std::ranges::all_of(thresholds, is_share),
          "'thresholds' must be one or more numbers from 0 to 1, but is ", thresholds);
  require(num_attempts > 0, "'num_attempts' must be positive, but is ", num_attempts);
  require(total_num_attempts > 0 || total_num_attempts == -1,
          "'total_num_attempts' must be positive, or -1 for no limit, but is ", total_num_attempts);
  require(is_share(bbox_prune_threshold.value_or(0)),
          "'bbox_prune_threshold' must be from 0 to 1, but is ", bbox_prune_threshold.value_or(0));
}

bool CropSearch::keeps(const RelativeBox& window, const RelativeBox& box) const {
  if (!bbox_prune_threshold) {
    return window.has_centre_of(box);
  }
  const float shared = window.shared_volume(box);
  return shared > 0 && shared / box.volume() >= *bbox_prune_threshold;
}

/// The least or the most over the boxes. Any result below `floor` may stand for another.
float CropSearch::overlap(const RelativeBox& window, std::span<const RelativeBox> boxes,
                          float floor) const {
  float least = 1;
  float most = 0;
  for (const RelativeBox& box : boxes) {
    const float shared = window.shared_volume(box);
    const float whole = threshold_type == OverlapMeasure::Box
                            ? box.volume()
                            : window.volume() + box.volume() - shared;
    const float share = whole > 0 ? shared / whole : static_cast<float>(window.has_centre_of(box));
    least = std::min(least, share);
    most = std::max(most, share);
    if (all_boxes_above_threshold && least < floor) {
      break;
    }
  }
  return all_boxes_above_threshold ? least : most;
}

CropSearch::Result CropSearch::search(std::span<const RelativeBox> boxes, Rng& rng,
                                      FunctionRef<std::optional<CropWindow>()> draw) const {
  Result best{.is_valid = false};
  float best_overlap = -1;
  // A round that ends early counts in full towards `total_num_attempts`, but not `kMaxAttempts`.
  int64_t rounds =
      total_num_attempts < 0 ? kMaxAttempts : (total_num_attempts - 1) / num_attempts + 1;
  for (int64_t drawn = 0; rounds > 0 && drawn < kMaxAttempts; --rounds) {
    const size_t choice = rng.below(thresholds.size() + (may_skip ? 1 : 0));
    if (choice == thresholds.size()) {
      return {};
    }
    const float threshold = thresholds[choice];
    for (int64_t left = std::min(num_attempts, kMaxAttempts - drawn); left > 0; --left) {
      ++drawn;
      const std::optional<CropWindow> window = draw();
      if (!window) {
        continue;
      }
      if (boxes.empty()) {
        return {window};
      }
      const float reached = overlap(window->box, boxes, std::min(threshold, best_overlap));
      if (reached > best_overlap) {
        best_overlap = reached;
        best.window = window;
      }
      if (reached < threshold) {
        continue;
      }
      if (std::ranges::any_of(boxes,
                              [&](const RelativeBox& box) { return keeps(window->box, box); })) {
        return {window};
      }
      if (!retries_without_boxes) {
        break;
      }
    }
  }
  return best;
}

}  // namespace stoker::operators
