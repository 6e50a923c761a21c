#include <stoker/operators/readers/coco/segmentation.h>

#include <stoker/operators/readers/coco/paint.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace stoker::operators {
namespace {

constexpr const char* kBadNesting = "\"segmentation\" is neither polygons nor a run-length mask";
constexpr const char* kBadCounts = "run-length mask has \"counts\" that are not run lengths";

/// -1 unless it is a whole number that could be a side or a run of a mask.
int64_t mask_length_of(const JsonScalar& value) {
  const double number = coco_number(value);
  return number >= 0 && number <= kMaxMaskPixels && number == std::floor(number)
             ? static_cast<int64_t>(number)
             : -1;
}

}  // namespace

bool SegmentationParser::begin(bool is_object) {
  if (depth_ == 0) {
    fault_ = nullptr;
    first_part_ = std::ssize(document_.mask_parts);
    has_bare_numbers_ = has_nested_parts_ = false;
  }
  if (runs_depth_ > 0 && member_ == Member::Other) {
    return false;
  }
  if (runs_depth_ > 0 ? is_object || depth_ > runs_depth_ : depth_ > (is_object ? 1 : 2)) {
    fault_ = kBadNesting;
    return false;
  }
  if (is_object) {
    if (masks_ != CocoMasks::Pixels) {
      return false;
    }
    runs_depth_ = depth_ + 1;
    size_.clear();
    run_total_ = 0;
  }
  has_nested_parts_ |= depth_ > 0;
  point_start_ = std::ssize(document_.mask_values);
  ++depth_;
  return true;
}

void SegmentationParser::end() {
  if (depth_ == runs_depth_) {
    end_runs();
  } else if (runs_depth_ == 0 && depth_ < 3) {
    end_polygon();
  } else if (runs_depth_ == 0 && std::ssize(document_.mask_values) != point_start_ + 2) {
    fault_ = kBadNesting;
  }
  if (--depth_ == 0) {
    fault_ = has_bare_numbers_ && has_nested_parts_ ? kBadNesting : fault_;
    join_lone_points();
  }
}

void SegmentationParser::key(std::string_view name) {
  member_ = name == "size" ? Member::Size : name == "counts" ? Member::Counts : Member::Other;
  // Points as {"x": 1, "y": 2} would each pass for the {} that means no mask.
  fault_ = name == "x" || name == "points" ? kBadNesting : fault_;
}

void SegmentationParser::scalar(const JsonScalar& value) {
  runs_depth_ == 0 ? add_coordinate(value) : add_to_runs(value);
}

void SegmentationParser::add_coordinate(const JsonScalar& value) {
  const double number = value.kind == JsonScalar::Kind::Real ? value.real : coco_number(value);
  if (!(std::abs(number) <= kMaxCoordinate)) [[unlikely]] {
    fault_ = "polygon has a coordinate that is not a number from -1e8 to 1e8";
    return;
  }
  has_bare_numbers_ |= depth_ == 1;
  document_.mask_values.push_back(masks_ == CocoMasks::Pixels
                                      ? fine_coordinate(number)
                                      : std::bit_cast<int32_t>(static_cast<float>(number)));
}

void SegmentationParser::add_to_runs(const JsonScalar& value) {
  const bool is_in_list = depth_ > runs_depth_;
  if (member_ == Member::Size && size_.size() < 3) {
    size_.push_back(mask_length_of(value));
  } else if (member_ == Member::Counts && is_in_list) {
    add_run(mask_length_of(value));
  } else if (member_ == Member::Counts) {
    add_compressed_runs(value.text);
  }
}

void SegmentationParser::add_run(int64_t length) {
  if (length < 0 || length > kMaxMaskPixels) {
    fault_ = kBadCounts;
    return;
  }
  document_.mask_values.push_back(static_cast<int32_t>(length));
  run_total_ += length;
}

// A run is a signed number in groups of five bits, lowest first. Each group is one character from
// '0' on, in which a sixth bit says that more follow. From the fourth on, a run is given as its
// difference from the last run of the same colour.
void SegmentationParser::add_compressed_runs(std::string_view text) {
  const std::deque<int32_t>& values = document_.mask_values;
  int64_t number = 0;
  int bits = 0;
  for (const char letter : text) {
    const int64_t group = letter - '0';
    if (group < 0 || group > 63 || bits > 30) {
      fault_ = kBadCounts;
      return;
    }
    number |= (group & 31) << bits;
    bits += 5;
    if (group < 32) {
      number -= group >= 16 ? int64_t{1} << bits : 0;
      add_run(number + (std::ssize(values) - first_value_ >= 3 ? values.end()[-2] : 0));
      number = bits = 0;
    }
  }
  fault_ = bits > 0 ? kBadCounts : fault_;
}

void SegmentationParser::end_polygon() {
  const int64_t count = std::ssize(document_.mask_values) - first_value_;
  if (count % 2 != 0) {
    fault_ = "polygon has an odd number of coordinates";
  }
  if (count > 0) {
    add_part(0, 0);
  }
}

void SegmentationParser::end_runs() {
  runs_depth_ = 0;
  if (size_.empty() && std::ssize(document_.mask_values) == first_value_) {
    return;  // Some tools write {} for no mask.
  }
  if (size_.size() != 2 || size_[0] < 1 || size_[1] < 1) {
    fault_ = "run-length mask has no \"size\" of a height and a width";
    size_ = {1, 1};
  } else if (fault_ == nullptr && run_total_ != size_[0] * size_[1]) {
    fault_ = "run-length mask has \"counts\" that do not add up to its \"size\"";
  }
  add_part(static_cast<int32_t>(size_[0]), static_cast<int32_t>(size_[1]));
}

// [[x, y], [x, y], [x, y]] is one polygon, and not three that have no area.
void SegmentationParser::join_lone_points() {
  std::deque<CocoMaskPart>& parts = document_.mask_parts;
  const int64_t count = std::ssize(parts) - first_part_;
  const auto is_point = [](const CocoMaskPart& part) {
    return part.is_polygon() && part.count == 2;
  };
  if (count >= 3 && std::all_of(parts.begin() + first_part_, parts.end(), is_point)) {
    parts.resize(first_part_ + 1);
    parts.back().count = 2 * count;
  }
}

void SegmentationParser::add_part(int32_t height, int32_t width) {
  const int64_t stop = std::ssize(document_.mask_values);
  document_.mask_parts.push_back({first_value_, stop - first_value_, height, width});
  first_value_ = stop;
}

}  // namespace stoker::operators
