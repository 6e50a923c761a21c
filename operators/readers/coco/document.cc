#include <stoker/operators/readers/coco/document.h>

#include <stoker/core/error.h>
#include <stoker/core/strings.h>
#include <stoker/operators/readers/coco/segmentation.h>

#include <cmath>
#include <limits>

namespace stoker::operators {
namespace {

constexpr const char* kBadBox = "\"bbox\" is not four finite numbers";

bool fits_float(double value) { return std::abs(value) <= std::numeric_limits<float>::max(); }

float image_side(const JsonScalar& value) {
  const double side = coco_number(value);
  return side > 0 && fits_float(side) ? static_cast<float>(side) : 0;
}

/// Depth 1 is inside the document, 2 inside a list of records, 3 inside a record, and 4 or more
/// inside an annotation's "bbox" or "segmentation".
class CocoHandler final : public JsonHandler {
 public:
  CocoHandler(std::string_view name, CocoMasks masks)
      : name_(name), wants_masks_(masks != CocoMasks::None), segmentation_(document_, masks) {}

  bool begin(bool is_object) override {
    const bool is_wanted = depth_ < 3 ? begin_outer(is_object) : begin_inner(is_object);
    depth_ += is_wanted ? 1 : 0;
    return is_wanted;
  }

  void end() override {
    if (--depth_ < 3) {
      if (depth_ == 2 && section_ == Section::Annotations && !annotation().has_box) {
        note_fault("\"bbox\" is missing");
      }
    } else if (field_ == Field::Segmentation) {
      segmentation_.end();
      note_fault(segmentation_.fault());
    } else {
      annotation().has_box = box_count_ == 4;
      note_fault(box_count_ == 4 ? nullptr : kBadBox);
    }
  }

  void key(std::string_view name) override {
    if (depth_ == 1) {
      section_ = name == "images"        ? Section::Images
                 : name == "annotations" ? Section::Annotations
                 : name == "categories"  ? Section::Categories
                                         : Section::Other;
      section_name_ = name;
    } else if (depth_ == 3) {
      field_ = section_ == Section::Annotations ? annotation_field(name) : record_field(name);
    } else {
      segmentation_.key(name);
    }
  }

  void scalar(const JsonScalar& value) override {
    if (depth_ > 3) {
      field_ == Field::Segmentation ? segmentation_.scalar(value) : add_to_box(value);
    } else if (depth_ == 3) {
      set_field(value);
    } else if (value.kind != JsonScalar::Kind::Null && section_ != Section::Other) {
      depth_ == 1 ? refuse_section() : add_record();
    }
  }

  CocoDocument finish() {
    if (document_.images.empty()) {
      refuse("it has no \"images\", so it is not a COCO annotations file");
    }
    if (other_task_ != nullptr && !has_boxes_) {
      refuse("it holds ", other_task_, ", not boxes. Give the file of instances");
    }
    return std::move(document_);
  }

 private:
  enum class Section : uint8_t { Other, Images, Annotations, Categories };
  enum class Field : uint8_t {
    Other,
    Id,
    Name,
    Width,
    Height,
    Image,
    Category,
    Box,
    Crowd,
    Segmentation
  };

  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... cause) const {
    throw DataError("cannot read \"", name_, "\": ", cause...);
  }

  [[noreturn]] void refuse_section() const {
    refuse("its \"", section_name_, "\" is not a list, so it is not a COCO annotations file");
  }

  CocoAnnotation& annotation() { return document_.annotations.back(); }

  void note_fault(const char* fault) {
    if (annotation().fault == nullptr) {
      annotation().fault = fault;
    }
  }

  bool begin_outer(bool is_object) {
    if (depth_ == 0 && !is_object) {
      refuse(
          "it is a list, like a file of results. Give an object that has \"images\" and "
          "\"annotations\"");
    }
    if (depth_ == 1 && section_ != Section::Other && is_object) {
      refuse_section();
    }
    if (depth_ == 2) {
      add_record();
    }
    return depth_ == 1 ? section_ != Section::Other : is_object;
  }

  bool begin_inner(bool is_object) {
    if (field_ == Field::Segmentation) {
      const bool is_wanted = segmentation_.begin(is_object);
      note_fault(segmentation_.fault());
      return is_wanted;
    }
    if (field_ == Field::Box && depth_ == 3 && !is_object) {
      box_count_ = 0;
      has_boxes_ = true;
      return true;
    }
    if (field_ == Field::Box || field_ == Field::Crowd) {
      note_fault(field_ == Field::Box ? kBadBox : "\"iscrowd\" is not 0 or 1");
    }
    return false;
  }

  void add_record() {
    if (section_ == Section::Images) {
      document_.images.emplace_back();
    } else if (section_ == Section::Categories) {
      document_.categories.emplace_back();
    } else {
      document_.annotations.push_back({.first_part = std::ssize(document_.mask_parts)});
    }
  }

  Field record_field(std::string_view name) const {
    if (section_ == Section::Categories) {
      return name == "id" ? Field::Id : name == "name" ? Field::Name : Field::Other;
    }
    return name == "id"          ? Field::Id
           : name == "file_name" ? Field::Name
           : name == "width"     ? Field::Width
           : name == "height"    ? Field::Height
                                 : Field::Other;
  }

  Field annotation_field(std::string_view name) {
    if (name == "caption" || name == "segments_info") {
      other_task_ = name == "caption" ? "captions" : "panoptic segments";
    }
    return name == "image_id"                       ? Field::Image
           : name == "category_id"                  ? Field::Category
           : name == "bbox"                         ? Field::Box
           : name == "iscrowd"                      ? Field::Crowd
           : name == "segmentation" && wants_masks_ ? Field::Segmentation
                                                    : Field::Other;
  }

  void set_field(const JsonScalar& value) {
    const bool is_image = section_ == Section::Images;
    switch (field_) {
      case Field::Id:
        (is_image ? document_.images.back().id : document_.categories.back().id) =
            document_.ids.of(value);
        break;
      case Field::Name:
        (is_image ? document_.images.back().file_name : document_.categories.back().name) =
            !is_image && value.kind == JsonScalar::Kind::Integer ? concat(value.integer)
                                                                 : std::string(value.text);
        break;
      case Field::Width:
        document_.images.back().width = image_side(value);
        break;
      case Field::Height:
        document_.images.back().height = image_side(value);
        break;
      case Field::Image:
        annotation().image = document_.ids.of(value);
        break;
      case Field::Category:
        annotation().category = document_.ids.of(value);
        break;
      case Field::Crowd:
        set_crowd(value);
        break;
      case Field::Segmentation:
        if (!value.text.empty() || value.real != 0) {
          note_fault("\"segmentation\" is neither polygons nor a run-length mask");
        }
        break;
      case Field::Box:
        note_fault(value.kind == JsonScalar::Kind::Null ? nullptr : kBadBox);
        break;
      case Field::Other:
        break;
    }
  }

  void set_crowd(const JsonScalar& value) {
    const std::string word = lower_case(value.text);
    const bool is_word = word.empty() || word == "false" || word == "true";
    const double flag = !is_word ? coco_number(value) : word == "true" ? 1 : value.real;
    annotation().is_crowd = flag == 1;
    note_fault(flag == 0 || flag == 1 ? nullptr : "\"iscrowd\" is not 0 or 1");
  }

  void add_to_box(const JsonScalar& value) {
    const double number = coco_number(value);
    if (box_count_ < 4 && fits_float(number)) {
      annotation().box[box_count_++] = static_cast<float>(number);
    } else {
      box_count_ = 5;
    }
  }

  std::string_view name_;
  bool wants_masks_;
  CocoDocument document_;
  SegmentationParser segmentation_;

  int depth_ = 0;
  Section section_ = Section::Other;
  std::string section_name_;
  Field field_ = Field::Other;
  int box_count_ = 0;
  bool has_boxes_ = false;
  const char* other_task_ = nullptr;
};

}  // namespace

CocoDocument parse_coco(const JsonInput& input, CocoMasks masks) {
  CocoHandler handler(input.name, masks);
  parse_json(input, handler);
  return handler.finish();
}

}  // namespace stoker::operators
