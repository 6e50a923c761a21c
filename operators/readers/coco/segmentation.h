#pragma once

#include <stoker/operators/readers/coco/document.h>

namespace stoker::operators {

/// Adds the parts of one "segmentation" after another to a document. It takes a list of polygons,
/// one bare polygon, polygons as lists of points, and one run-length mask or a list of them.
class SegmentationParser final : public JsonHandler {
 public:
  SegmentationParser(CocoDocument& document, CocoMasks masks)
      : document_(document), masks_(masks) {}

  bool begin(bool is_object) override;
  void end() override;
  void key(std::string_view name) override;
  void scalar(const JsonScalar& value) override;

  /// What is wrong with the latest one, or null.
  const char* fault() const { return fault_; }

 private:
  enum class Member : uint8_t { Other, Size, Counts };

  void add_coordinate(const JsonScalar& value);
  void add_to_runs(const JsonScalar& value);
  void add_run(int64_t length);
  void add_compressed_runs(std::string_view text);
  void end_polygon();
  void end_runs();
  void join_lone_points();
  /// Makes a part of the values that have been added since the last.
  void add_part(int32_t height, int32_t width);

  CocoDocument& document_;
  CocoMasks masks_;
  const char* fault_ = nullptr;

  int depth_ = 0;
  int64_t first_part_ = 0;
  int64_t first_value_ = 0;
  /// Where the point that is open began.
  int64_t point_start_ = 0;
  bool has_bare_numbers_ = false;
  bool has_nested_parts_ = false;

  /// The depth inside a run-length mask's object, or 0 outside one.
  int runs_depth_ = 0;
  Member member_ = Member::Other;
  std::vector<int64_t> size_;
  int64_t run_total_ = 0;
};

}  // namespace stoker::operators
