#include <stoker/operators/readers/coco/dataset.h>

#include <stoker/core/error.h>
#include <stoker/core/interrupt.h>
#include <stoker/core/strings.h>
#include <stoker/operators/readers/coco/paint.h>
#include <stoker/operators/storage/location.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace stoker::operators {
namespace {

// Names are listed by label, so sparse ids beyond this would cost more than they are worth.
constexpr int32_t kMostNamedLabels = 1 << 20;

std::optional<int32_t> id_as_label(CocoId id) {
  return id.kind == CocoId::Kind::Number && std::in_range<int32_t>(id.value)
             ? std::optional(static_cast<int32_t>(id.value))
             : std::nullopt;
}

}  // namespace

CocoDataset::CocoDataset(const JsonInput& input, CocoMasks masks, const CocoSelection& selection)
    : name_(input.name), document_(parse_coco(input, masks)) {
  sort_images();
  check_images(masks, selection.ratio);
  group_annotations(selection);
  choose_samples(selection);
}

std::span<const CocoObject> CocoDataset::objects(int64_t index) const {
  const int64_t image = samples_[index];
  return {objects_.begin() + first_objects_[image], objects_.begin() + first_objects_[image + 1]};
}

const std::string* CocoDataset::fault(int64_t index) const {
  const auto found = faults_.find(samples_[index]);
  return found == faults_.end() ? nullptr : &found->second;
}

void CocoDataset::paint(int64_t index, std::span<int32_t> pixels) const {
  std::ranges::fill(pixels, 0);
  const LabelCanvas canvas{pixels, static_cast<int64_t>(image(index).height),
                           static_cast<int64_t>(image(index).width)};
  std::vector<int32_t> values;
  for (const auto& [annotation, label] : objects(index)) {
    const int64_t stop = document_.parts_end(annotation);
    for (int64_t at = document_.annotations[annotation].first_part; at < stop; ++at) {
      const CocoMaskPart& part = document_.mask_parts[at];
      const auto first = document_.mask_values.begin() + part.first;
      values.assign(first, first + part.count);
      (part.is_polygon() ? paint_polygon : paint_runs)(canvas, values, label);
    }
  }
}

void CocoDataset::sort_images() {
  std::vector<CocoImage>& images = document_.images;
  std::ranges::stable_sort(images, [&](const CocoImage& a, const CocoImage& b) {
    return document_.ids.is_before(a.id, b.id);
  });
  // Merged files often list an image twice.
  const auto repeats = std::ranges::unique(images, [](const CocoImage& a, const CocoImage& b) {
    return a.id == b.id && a.file_name == b.file_name && a.width == b.width && a.height == b.height;
  });
  images.erase(repeats.begin(), repeats.end());
}

void CocoDataset::check_images(CocoMasks masks, bool ratio) {
  const std::vector<CocoImage>& images = document_.images;
  for (int64_t at = 0; at < std::ssize(images); ++at) {
    const auto& [id, file_name, width, height] = images[at];
    const bool is_painted = masks == CocoMasks::Pixels;
    if (id.kind == CocoId::Kind::Missing) {
      faults_[at] = "it has no \"id\"";
    } else if (file_name.empty() || file_name.find('\0') != std::string::npos) {
      faults_[at] = "it has no usable \"file_name\"";
    } else if (is_remote(with_slashes(file_name))) {
      // A downloaded file must not decide which servers are asked, with the user's credentials.
      faults_[at] = "its \"file_name\" is a URL, and not a path below 'file_root'";
    } else if ((at > 0 && images[at - 1].id == id) ||
               (at + 1 < std::ssize(images) && images[at + 1].id == id)) {
      faults_[at] = "another image has the same id, so their annotations cannot be told apart";
    } else if ((ratio || is_painted) && (width == 0 || height == 0)) {
      faults_[at] = concat("it has no positive \"width\" and \"height\", which '",
                           is_painted ? "pixelwise_masks" : "ratio", "' needs");
    } else if (is_painted && (width != std::floor(width) || height != std::floor(height) ||
                              static_cast<double>(width) * height > kMaxMaskPixels)) {
      faults_[at] = concat("its size is ", width, " x ", height,
                           ", but a mask has whole sides and at most 2^28 pixels");
    }
  }
}

std::map<CocoId, int32_t> CocoDataset::label_categories(bool keeps_ids) {
  std::map<CocoId, int32_t> labels;
  std::map<CocoId, std::string_view> names;
  bool can_list_names = true;
  int32_t place = 0;
  for (const auto& [id, name] : document_.categories) {
    ++place;
    if (id.kind == CocoId::Kind::Missing) {
      continue;
    }
    if (const auto [first, is_new] = names.emplace(id, name); first->second != name) {
      throw DataError("cannot read \"", name_, "\": the categories ", excerpt(first->second),
                      " and ", excerpt(name), " both have the id ", document_.ids.text_of(id),
                      ". Give each its own");
    }
    const std::optional<int32_t> label = keeps_ids ? id_as_label(id) : place;
    require(label.has_value(), "\"", name_, "\" has the category id ", document_.ids.text_of(id),
            ", which cannot be an int32 label. Remove 'avoid_class_remapping'");
    labels.emplace(id, *label);
    if (*label >= kMostNamedLabels) {
      can_list_names = false;
    } else if (*label >= 0) {
      class_names_.resize(std::max<size_t>(class_names_.size(), *label + 1));
      class_names_[*label] = name;
    }
  }
  if (!can_list_names) {
    class_names_ = {};
  }
  require(keeps_ids || !labels.empty() || document_.annotations.empty(), "\"", name_,
          "\" has no \"categories\" to number the labels by. Add them, or give "
          "avoid_class_remapping=True");
  return labels;
}

void CocoDataset::group_annotations(const CocoSelection& selection) {
  const std::map<CocoId, int32_t> labels = label_categories(selection.avoid_class_remapping);
  const std::vector<CocoImage>& images = document_.images;
  // A search of the ids alone stays in cache.
  std::vector<std::pair<CocoId, int64_t>> places;
  for (int64_t at = 0; at < std::ssize(images); ++at) {
    if (images[at].id.kind != CocoId::Kind::Missing) {
      places.emplace_back(images[at].id, at);
    }
  }
  std::ranges::sort(places);

  std::deque<std::pair<int64_t, CocoObject>> kept;
  first_objects_.resize(images.size() + 1);
  for (int64_t at = 0; at < std::ssize(document_.annotations); ++at) {
    poll_interrupt();
    const CocoAnnotation& annotation = document_.annotations[at];
    const auto place = std::ranges::lower_bound(places, std::pair(annotation.image, int64_t{0}));
    if (place == places.end() || place->first != annotation.image) {
      orphans_.push_back(at);
      continue;
    }
    const float side = std::min(annotation.box[2], annotation.box[3]);
    if (annotation.is_crowd && !selection.include_iscrowd) {
      continue;
    }
    if (annotation.has_box && side < 0) {
      faults_.emplace(place->second,
                      concat("annotations[", at, "]: its \"bbox\" has a negative side"));
      continue;
    }
    if (annotation.has_box && side < selection.size_threshold) {
      continue;
    }
    std::optional<int32_t> label;
    if (selection.avoid_class_remapping) {
      label = id_as_label(annotation.category);
    } else if (const auto found = labels.find(annotation.category); found != labels.end()) {
      label = found->second;
    }
    const int64_t image = place->second;
    if (const std::string fault = fault_of(at, images[image], label.has_value()); !fault.empty()) {
      faults_.emplace(image, concat("annotations[", at, "]: its ", fault));
    } else {
      kept.emplace_back(image, CocoObject{at, *label});
      ++first_objects_[image];
    }
  }

  std::partial_sum(first_objects_.begin(), first_objects_.end(), first_objects_.begin());
  objects_.resize(kept.size());
  for (; !kept.empty(); kept.pop_back()) {
    objects_[--first_objects_[kept.back().first]] = kept.back().second;
  }
}

std::string CocoDataset::fault_of(int64_t annotation, const CocoImage& image,
                                  bool has_label) const {
  const CocoAnnotation& record = document_.annotations[annotation];
  if (record.fault != nullptr) {
    return record.fault;
  }
  if (!has_label) {
    return record.category.kind == CocoId::Kind::Missing
               ? "\"category_id\" is missing"
               : concat("\"category_id\" is ", document_.ids.text_of(record.category),
                        ", which no category has");
  }
  for (int64_t at = record.first_part; at < document_.parts_end(annotation); ++at) {
    const CocoMaskPart& part = document_.mask_parts[at];
    if (!part.is_polygon() &&
        (part.height != double{image.height} || part.width != double{image.width})) {
      return concat("run-length mask is ", part.width, " x ", part.height, ", but the image is ",
                    image.width, " x ", image.height);
    }
  }
  return {};
}

void CocoDataset::choose_samples(const CocoSelection& selection) {
  if (selection.images) {
    samples_ = find_images(*selection.images);
  } else {
    samples_.resize(document_.images.size());
    std::iota(samples_.begin(), samples_.end(), 0);
  }
  if (selection.skip_empty) {
    std::erase_if(samples_, [&](int64_t image) {
      return first_objects_[image] == first_objects_[image + 1] && !faults_.contains(image);
    });
  }
  require(!samples_.empty(), "no image of \"", name_,
          "\" has an object, so 'skip_empty' leaves nothing to read");
}

std::vector<int64_t> CocoDataset::find_images(const std::vector<std::string>& names) const {
  std::unordered_multimap<std::string_view, int64_t> places;
  for (int64_t at = 0; at < std::ssize(document_.images); ++at) {
    places.emplace(document_.images[at].file_name, at);
  }
  std::vector<int64_t> found;
  for (const std::string& name : names) {
    const size_t count = places.count(name);
    require(count > 0, "'images' has \"", name, "\", but \"", name_,
            "\" does not. Give each \"file_name\" as it is there, such as \"",
            document_.images[0].file_name, "\"");
    require(count == 1, "'images' has \"", name, "\", which ", count, " images of \"", name_,
            "\" are called. Remove it, or merge them");
    found.push_back(places.find(name)->second);
  }
  return found;
}

}  // namespace stoker::operators
