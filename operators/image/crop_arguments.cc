#include <stoker/operators/image/crop_arguments.h>

#include <array>
#include <cmath>
#include <optional>

namespace stoker::operators {
namespace {

// Each array has the depth, the height and the width, in that order.
using Sizes = std::array<std::optional<float>, 3>;
constexpr std::array kSizeNames = {"crop_d", "crop_h", "crop_w"};
constexpr std::array kPositionNames = {"crop_pos_z", "crop_pos_y", "crop_pos_x"};

constexpr int64_t kSizeLimit = int64_t{1} << 31;

std::array<const PerSample<float>*, 3> size_arguments(const CropArguments& arguments) {
  return {&arguments.crop_d, &arguments.crop_h, &arguments.crop_w};
}

std::array<const PerSample<float>*, 3> position_arguments(const CropArguments& arguments) {
  return {&arguments.crop_pos_z, &arguments.crop_pos_y, &arguments.crop_pos_x};
}

float checked_size(std::string_view name, float size) {
  require(std::isfinite(size) && size < kSizeLimit, "'", name, "' must be finite and below ",
          kSizeLimit, ", but has the value ", size);
  return size;
}

float checked_position(std::string_view name, float position) {
  require(position >= 0 && position <= 1, "'", name, "' must be from 0 to 1, but is ", position,
          "; it is a fraction of the room around the window, not a number of pixels");
  return position;
}

Sizes sizes_from_list(std::span<const float> crop) {
  require(crop.size() == 2 || crop.size() == 3,
          "'crop' must be (height, width) or (depth, height, width), but is ", crop);
  Sizes sizes = {0.0F};
  std::ranges::transform(crop, sizes.end() - crop.size(),
                         [](float size) { return checked_size("crop", size); });
  return sizes;
}

// Without a sample, sizes that depend on one are left empty.
Sizes read_sizes(const CropArguments& arguments, Sample* sample) {
  if (arguments.crop.given()) {
    if (sample != nullptr) {
      return sizes_from_list(arguments.crop(*sample));
    }
    return arguments.crop.is_constant() ? sizes_from_list(arguments.crop.constant()) : Sizes{};
  }
  Sizes sizes;
  for (size_t side = 0; side < sizes.size(); ++side) {
    const PerSample<float>& size = *size_arguments(arguments)[side];
    if (sample != nullptr || size.is_constant()) {
      sizes[side] =
          checked_size(kSizeNames[side], sample != nullptr ? size(*sample) : size.constant());
    }
  }
  return sizes;
}

// The depth's axis is -1 if there is none.
std::array<int, 3> find_axes(const Layout& layout, const Sizes& sizes) {
  const int depth = layout.contains('D') ? layout.find('D') : layout.find('F');
  require(depth >= 0 || sizes[0].value_or(0) < 1, "the window has a depth of ",
          sizes[0].value_or(0), ", but the layout ", layout,
          " has no axis D or F; give only a height and a width, or a layout such as \"DHWC\"");
  return {depth, layout.find('H'), layout.find('W')};
}

double rounded(double position, CropRounding rounding) {
  if (rounding == CropRounding::Truncate) {
    return position;
  }
  return rounding == CropRounding::Even ? std::nearbyint(position) : std::round(position);
}

}  // namespace

std::span<const EnumName> enum_names(CropRounding /*unused*/) {
  static constexpr EnumName kNames[] = {{CropRounding::Round, "round"},
                                        {CropRounding::Truncate, "truncate"},
                                        {CropRounding::Even, "even"}};
  return kNames;
}

void CropArguments::validate() const {
  require(!crop.given() || !(crop_d.given() || crop_h.given() || crop_w.given()),
          "give either 'crop' or 'crop_h' and 'crop_w' (with 'crop_d'), not both");
  require(crop_h.given() == crop_w.given() && (crop_h.given() || !crop_d.given()),
          "'crop_h' and 'crop_w' must be given together, and 'crop_d' only with them; "
          "a size of 0 keeps the whole axis");
  read_sizes(*this, nullptr);
  for (size_t side = 0; side < kPositionNames.size(); ++side) {
    checked_position(kPositionNames[side], position_arguments(*this)[side]->constant());
  }
}

bool CropArguments::crops_depth() const { return crop_d.given() || crop.constant().size() == 3; }

Shape CropArguments::crop_extents(const Shape& shape, const Layout& layout) const {
  const Sizes sizes = read_sizes(*this, nullptr);
  const std::array<int, 3> axes = find_axes(layout, sizes);
  Shape extents = shape;
  for (size_t side = 0; side < axes.size(); ++side) {
    if (axes[side] >= 0 && sizes[side].value_or(1) >= 1) {
      extents[axes[side]] = sizes[side] ? static_cast<int64_t>(*sizes[side]) : kUnknownExtent;
    }
  }
  return extents;
}

Box CropArguments::crop_window(Sample& sample, const Shape& shape, const Layout& layout) const {
  const Sizes sizes = read_sizes(*this, &sample);
  const std::array<int, 3> axes = find_axes(layout, sizes);
  Box window = Box::whole(shape);
  for (size_t side = 0; side < axes.size(); ++side) {
    if (*sizes[side] < 1) {
      continue;
    }
    const int axis = axes[side];
    window.shape[axis] = static_cast<int64_t>(*sizes[side]);
    // A float32 position times a float64 length, which decides ties as DALI does.
    const double start =
        checked_position(kPositionNames[side], (*position_arguments(*this)[side])(sample)) *
        static_cast<double>(shape[axis] - window.shape[axis]);
    window.start[axis] = static_cast<int64_t>(rounded(start, rounding));
  }
  return window;
}

}  // namespace stoker::operators
