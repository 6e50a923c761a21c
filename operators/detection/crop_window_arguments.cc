#include <stoker/operators/detection/crop_window_arguments.h>

namespace stoker::operators {

void CropWindowArguments::validate_windows() const {
  // Far beyond any use, and small enough that a window's volume stays finite.
  constexpr float kMaxScaling = 1000;
  require(!crop_shape.given() || (!scaling && !aspect_ratio),
          "give 'crop_shape', or 'scaling' and 'aspect_ratio', but not both");
  require(!crop_shape.given() || input_shape.given(),
          "'crop_shape' needs 'input_shape' too, since the boxes are relative to the image");
  if (scaling) {
    const std::vector<float>& range = *scaling;
    require(range.size() == 2 && range[0] >= 0 && range[0] <= range[1] && range[1] > 0 &&
                range[1] <= kMaxScaling,
            "'scaling' is ", range, ", but must be a least and a positive most, from 0 to ",
            kMaxScaling);
  }
  if (aspect_ratio) {
    const std::vector<float>& ranges = *aspect_ratio;
    bool is_valid = ranges.size() == 2 || ranges.size() == 6;
    for (size_t at = 0; is_valid && at < ranges.size(); at += 2) {
      is_valid = ranges[at] >= 0 && ranges[at] <= ranges[at + 1] && ranges[at + 1] > 0 &&
                 std::isfinite(ranges[at]);
    }
    require(is_valid, "'aspect_ratio' is ", ranges,
            ", but must be a least and a positive most, neither negative, or for volumes three "
            "such pairs");
  }
}

void CropWindowArguments::check_windows(int dimensions) const {
  const std::string_view names = std::string_view("WHD").substr(0, dimensions);
  require(shape_layout.empty() || std::ranges::is_permutation(shape_layout.names(), names),
          "'shape_layout' is ", shape_layout, ", but for these boxes must be \"", names,
          "\", with the letters in any order");
  require(dimensions == 3 || !aspect_ratio || aspect_ratio->size() == 2,
          "'aspect_ratio' has three pairs, but the boxes are flat; give one");
  if (crop_shape.given() && crop_shape.is_constant()) {
    size_from("crop_shape", crop_shape.constant(), dimensions);
  }
  if (input_shape.given() && input_shape.is_constant()) {
    size_from("input_shape", input_shape.constant(), dimensions);
  }
}

PixelSize CropWindowArguments::size_from(std::string_view name, std::span<const int32_t> values,
                                         int dimensions) const {
  require(std::ssize(values) == dimensions && std::ranges::min(values) > 0, "'", name, "' is ",
          values, ", but must be ", dimensions, " positive extents, without the channels");
  PixelSize size = {1, 1, 1};
  for (int axis = 0; axis < dimensions; ++axis) {
    size[axis] = values[shape_layout.empty() ? axis : shape_layout.find("WHD"[axis])];
  }
  return size;
}

ScaledWindows CropWindowArguments::scaled_windows(Sample& sample, int dimensions) const {
  ScaledWindows windows{.dimensions = dimensions};
  if (scaling) {
    windows.scaling = {scaling->front(), scaling->back()};
  }
  for (size_t pair = 0; aspect_ratio && pair < windows.aspect_ratios.size(); ++pair) {
    const size_t at = 2 * pair % aspect_ratio->size();
    windows.aspect_ratios[pair] = {(*aspect_ratio)[at], (*aspect_ratio)[at + 1]};
  }
  if (input_shape.given()) {
    windows.image = size_from("input_shape", input_shape(sample), dimensions);
  }
  return windows;
}

FixedWindows CropWindowArguments::fixed_windows(Sample& sample, int dimensions) const {
  return {size_from("crop_shape", crop_shape(sample), dimensions),
          size_from("input_shape", input_shape(sample), dimensions)};
}

}  // namespace stoker::operators
