#include <stoker/core/error.h>
#include <stoker/operators/image/resize_window.h>

#include <algorithm>
#include <cmath>

// Sizes are floats and scales are doubles, as in DALI, so that the same sizes round up.

namespace stoker::operators {
namespace {

/// A thinner region is widened to this, so that it has a scale.
constexpr float kThinnestRegion = 1e-3F;

/// The most that a region is widened to fill one pixel at the requested scale.
constexpr double kMostWidening = 10;

bool keeps_aspect_ratio(ResizeMode mode) {
  return mode == ResizeMode::NotLarger || mode == ResizeMode::NotSmaller;
}

float limited(float size, float max_size) {
  return max_size > 0 ? std::clamp(size, -max_size, max_size) : size;
}

float length_of(const ResizeRequest& request, float size) {
  if (request.rounding == SizeRounding::Round || request.keeps_fractions) {
    return std::abs(size);
  }
  // A size that should be whole may have been computed just beside it.
  constexpr double kSlack = 1 + 2e-7;
  const double whole = request.rounding == SizeRounding::Ceil ? std::ceil(std::abs(size) / kSlack)
                                                              : std::floor(std::abs(size) * kSlack);
  return static_cast<float>(std::max(whole, 1.0));
}

int64_t whole_extent(float size, SizeRounding rounding) {
  require(std::abs(size) <= ResizeWindow::kMaxExtent, "a side of the output would be ",
          std::abs(size), " pixels, and the limit is ", ResizeWindow::kMaxExtent,
          "; ask for a smaller size, or set 'max_size'");
  float length = std::abs(size);
  if (rounding != SizeRounding::Round) {
    length = rounding == SizeRounding::Ceil ? std::ceil(length) : std::trunc(length);
  }
  return std::max<int64_t>(std::llround(length), 1);
}

/// Takes the given sizes as they are. Others follow their mean scale, or stay, with `Stretch`.
void complete_sizes(const ResizeRequest& request, std::span<const float> region,
                    std::span<float> size) {
  double scale = 1;
  int given = 0;
  for (size_t i = 0; i < size.size(); ++i) {
    if (size[i] != 0 && request.mode == ResizeMode::Default) {
      scale *= std::abs(size[i] / region[i]);
      ++given;
    }
  }
  scale = given > 1 ? std::pow(scale, 1.0 / given) : scale;
  for (size_t i = 0; i < size.size(); ++i) {
    if (size[i] == 0) {
      size[i] = static_cast<float>(region[i] * scale);
    }
    size[i] = limited(size[i], request.max_size[i]);
  }
}

/// Gives every axis the one scale that the mode picks.
void fit_sizes(const ResizeRequest& request, std::span<const float> region, std::span<float> size) {
  const auto scale_of = [&](size_t i) -> double { return std::abs(size[i] / region[i]); };
  const bool takes_largest = request.mode == ResizeMode::NotSmaller;
  double scale = takes_largest ? 0 : INFINITY;
  for (size_t i = 0; i < size.size(); ++i) {
    if (size[i] != 0) {
      scale = takes_largest ? std::max(scale, scale_of(i)) : std::min(scale, scale_of(i));
    }
  }
  for (size_t i = 0; i < size.size(); ++i) {
    if (request.max_size[i] > 0 && region[i] > 0) {
      scale = std::min(scale, double{request.max_size[i]} / region[i]);
    }
  }
  for (size_t i = 0; i < size.size(); ++i) {
    if (size[i] == 0 || scale_of(i) != scale) {
      size[i] = std::copysign(static_cast<float>(region[i] * scale), size[i]);
    }
  }
}

}  // namespace

std::span<const EnumName> enum_names(ResizeMode /*unused*/) {
  static constexpr EnumName kNames[] = {{ResizeMode::Default, "default"},
                                        {ResizeMode::Stretch, "stretch"},
                                        {ResizeMode::NotLarger, "not_larger"},
                                        {ResizeMode::NotSmaller, "not_smaller"}};
  return kNames;
}

std::span<const EnumName> enum_names(SizeRounding /*unused*/) {
  static constexpr EnumName kNames[] = {{SizeRounding::Round, "round"},
                                        {SizeRounding::Truncate, "truncate"},
                                        {SizeRounding::Ceil, "ceil"}};
  return kNames;
}

void check_overhang(std::string_view name, float position, int64_t extent) {
  constexpr int64_t kLimit = ResizeWindow::kMaxOverhang;
  require(position >= -kLimit && position <= static_cast<float>(extent + kLimit), "'", name,
          "' reaches pixel ", position, " of an axis of ", extent, "; keep it within ", kLimit,
          " pixels of the image");
}

int64_t fixed_extent(const ResizeRequest& request, int axis) {
  return request.size[axis] == 0 || keeps_aspect_ratio(request.mode)
             ? kUnknownExtent
             : whole_extent(length_of(request, limited(request.size[axis], request.max_size[axis])),
                            request.rounding);
}

ResizeWindow resolve(const ResizeRequest& request, const Shape& in_extents) {
  const int rank = in_extents.rank();
  ResizeWindow window = {in_extents, request.roi_start, request.roi_end};
  PerAxis region{};
  PerAxis size{};
  for (int i = 0; i < rank; ++i) {
    float& start = window.start[i];
    float& end = window.end[i];
    if (in_extents[i] == 0) {
      continue;
    }
    size[i] = start > end ? -request.size[i] : request.size[i];
    if (start > end) {
      std::swap(start, end);
    }
    if (end - start < kThinnestRegion) {
      start -= kThinnestRegion / 2;
      end += kThinnestRegion / 2;
    }
    region[i] = start == end ? kThinnestRegion : end - start;
  }

  if (size == PerAxis{}) {
    size = region;
  } else if (!keeps_aspect_ratio(request.mode)) {
    complete_sizes(request, region, std::span(size).first(rank));
  } else {
    fit_sizes(request, region, std::span(size).first(rank));
  }

  for (int i = 0; i < rank; ++i) {
    if (in_extents[i] == 0) {
      window.extents[i] = std::max<int64_t>(fixed_extent(request, i), 0);
      continue;
    }
    const float length = length_of(request, size[i]);
    window.extents[i] = whole_extent(length, request.rounding);
    if (size[i] < 0) {
      std::swap(window.start[i], window.end[i]);
    }
    if (const auto extent = static_cast<double>(window.extents[i]);
        request.subpixel_scale && extent != length) {
      const double widening = length * kMostWidening > extent ? extent / length : kMostWidening;
      const double share = request.alignment ? (*request.alignment)[i] : 0.5;
      const double centre = window.start[i] * (1 - share) + window.end[i] * share;
      window.start[i] = static_cast<float>(centre + (window.start[i] - centre) * widening);
      window.end[i] = static_cast<float>(centre + (window.end[i] - centre) * widening);
    }
  }
  return window;
}

}  // namespace stoker::operators
