#pragma once

#include <stoker/operators/readers/coco/scalars.h>

#include <array>
#include <deque>
#include <string>
#include <vector>

namespace stoker::operators {

struct CocoImage {
  CocoId id;
  std::string file_name;
  /// Zero unless the file gives a positive number.
  float width = 0;
  float height = 0;
};

struct CocoCategory {
  CocoId id;
  std::string name;
};

/// One polygon or run-length mask, whose numbers are in `CocoDocument::mask_values`.
struct CocoMaskPart {
  int64_t first = 0;
  int64_t count = 0;
  /// Both are zero for a polygon.
  int32_t height = 0;
  int32_t width = 0;

  bool is_polygon() const { return height == 0; }
};

struct CocoAnnotation {
  CocoId image;
  CocoId category;
  /// Left, top, width and height.
  std::array<float, 4> box = {};
  /// Its parts end where the next annotation's begin.
  int64_t first_part = 0;
  /// What is wrong with it, to follow "its". Null if nothing is.
  const char* fault = nullptr;
  bool has_box = false;
  bool is_crowd = false;
};

/// What is kept of each "segmentation".
enum class CocoMasks : uint8_t {
  None,
  /// Only polygons, with the bits of a float for each coordinate.
  Vertices,
  /// Run lengths, and polygons with a `fine_coordinate` for each coordinate.
  Pixels,
};

/// An annotations file, in the order in which it was written. The long lists are deques, which grow
/// without holding a second copy.
struct CocoDocument {
  std::vector<CocoImage> images;
  std::vector<CocoCategory> categories;
  std::deque<CocoAnnotation> annotations;
  std::deque<CocoMaskPart> mask_parts;
  std::deque<int32_t> mask_values;
  CocoIds ids;

  /// Where the parts of the annotation at `index` end.
  int64_t parts_end(int64_t index) const {
    return index + 1 < std::ssize(annotations) ? annotations[index + 1].first_part
                                               : std::ssize(mask_parts);
  }
};

/// Throws `DataError` if the input is not a COCO file. What is wrong with one record is left for
/// the image that it belongs to.
CocoDocument parse_coco(const JsonInput& input, CocoMasks masks);

}  // namespace stoker::operators
