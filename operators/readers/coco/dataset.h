#pragma once

#include <stoker/operators/readers/coco/document.h>

#include <map>
#include <optional>

namespace stoker::operators {

/// The arguments that decide which images and objects there are.
struct CocoSelection {
  std::optional<std::vector<std::string>> images;
  float size_threshold = 0.1F;
  bool skip_empty = false;
  bool include_iscrowd = true;
  bool avoid_class_remapping = false;
  bool ratio = false;
};

struct CocoObject {
  /// Its place in `CocoDocument::annotations`.
  int64_t annotation = 0;
  int32_t label = 0;
};

/// A document's samples: each image with its objects.
class CocoDataset {
 public:
  /// Throws if there would be no samples, or their labels would be a guess.
  CocoDataset(const JsonInput& input, CocoMasks masks, const CocoSelection& selection);

  const CocoDocument& document() const { return document_; }
  int64_t size() const { return std::ssize(samples_); }
  const CocoImage& image(int64_t index) const { return document_.images[samples_[index]]; }
  /// In the file's order.
  std::span<const CocoObject> objects(int64_t index) const;
  /// Why the sample is bad, or null.
  const std::string* fault(int64_t index) const;

  /// By label, with an empty name where a label has no category.
  const std::vector<std::string>& class_names() const { return class_names_; }
  /// The places of the annotations that belong to no image.
  const std::vector<int64_t>& orphans() const { return orphans_; }

  /// Fills `pixels` with the labels of a good sample's masks. It needs `CocoMasks::Pixels`.
  void paint(int64_t index, std::span<int32_t> pixels) const;

 private:
  void sort_images();
  void check_images(CocoMasks masks, bool ratio);
  std::map<CocoId, int32_t> label_categories(bool keeps_ids);
  void group_annotations(const CocoSelection& selection);
  std::string fault_of(int64_t annotation, const CocoImage& image, bool has_label) const;
  void choose_samples(const CocoSelection& selection);
  std::vector<int64_t> find_images(const std::vector<std::string>& names) const;

  std::string name_;
  /// With its images sorted by id.
  CocoDocument document_;
  std::vector<std::string> class_names_;
  std::vector<int64_t> orphans_;
  std::vector<CocoObject> objects_;
  /// For each image, and one more.
  std::vector<int64_t> first_objects_;
  /// By image.
  std::map<int64_t, std::string> faults_;
  /// The image of each.
  std::vector<int64_t> samples_;
};

}  // namespace stoker::operators
