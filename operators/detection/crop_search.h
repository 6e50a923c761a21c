#pragma once

#include <stoker/core/function_ref.h>
#include <stoker/operators/detection/crop_windows.h>

#include <vector>

namespace stoker::operators {

/// What the volume that a box shares with a window is divided by: their union's, or the box's.
enum class OverlapMeasure { Union, Box };

std::span<const EnumName> enum_names(OverlapMeasure);

/// The search for a window that overlaps a sample's boxes well. Each round picks a threshold or no
/// crop at random, and draws windows until one reaches that threshold. The search ends there if the
/// window keeps a box.
struct CropSearch {
  /// No search draws more windows, whatever it is asked.
  static constexpr int64_t kMaxAttempts = 100'000;

  struct Result {
    /// Nothing for no crop.
    std::optional<CropWindow> window;
    /// If not, `window` is the one that overlapped most.
    bool is_valid = true;
  };

  std::vector<float> thresholds = {0};
  OverlapMeasure threshold_type = OverlapMeasure::Union;
  bool all_boxes_above_threshold = true;
  bool may_skip = true;
  int64_t num_attempts = 1;
  /// No round starts after so many attempts. Negative for no limit.
  int64_t total_num_attempts = -1;
  /// Whether a round goes on after a window that reaches the threshold but keeps no box.
  bool retries_without_boxes = false;
  /// The share of a box that must be inside a window. Without it, its centre must be.
  std::optional<float> bbox_prune_threshold;

  void validate_search() const;

  /// `draw` may fail, which counts as an attempt.
  Result search(std::span<const RelativeBox> boxes, Rng& rng,
                FunctionRef<std::optional<CropWindow>()> draw) const;

  bool keeps(const RelativeBox& window, const RelativeBox& box) const;

 private:
  float overlap(const RelativeBox& window, std::span<const RelativeBox> boxes, float floor) const;
};

}  // namespace stoker::operators
