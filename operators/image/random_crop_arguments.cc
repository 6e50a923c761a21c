#include <stoker/operators/image/random_crop_arguments.h>

#include <stoker/core/error.h>

#include <cmath>
#include <optional>

// Aspect ratios are compared in float32, in which 4 / 3 equals the default bound.

namespace stoker::operators {
namespace {

struct Size {
  int64_t height;
  int64_t width;

  double area() const { return static_cast<double>(height) * static_cast<double>(width); }
  float aspect_ratio() const { return static_cast<float>(width) / static_cast<float>(height); }
};

int64_t clamp_side(double side, int64_t limit) {
  return static_cast<int64_t>(std::clamp(side, 1.0, static_cast<double>(limit)));
}

Size largest_allowed(const RandomCropArguments& arguments, Size image) {
  const float narrowest = arguments.random_aspect_ratio.front();
  const float widest = arguments.random_aspect_ratio.back();
  if (image.aspect_ratio() > widest) {
    image.width = clamp_side(static_cast<float>(image.height) * widest, image.width);
  } else if (image.aspect_ratio() < narrowest) {
    image.height = clamp_side(static_cast<float>(image.width) * (1 / narrowest), image.height);
  }
  return image;
}

std::optional<Size> attempt(const RandomCropArguments& arguments, Rng& rng, Size image) {
  const float narrowest = arguments.random_aspect_ratio.front();
  const float widest = arguments.random_aspect_ratio.back();
  const double area =
      image.area() * rng.uniform(arguments.random_area.front(), arguments.random_area.back());
  const double ratio = std::exp(rng.uniform(std::log(double{narrowest}), std::log(double{widest})));
  const Size size{clamp_side(std::round(std::sqrt(area / ratio)), image.height + 1),
                  clamp_side(std::round(std::sqrt(area * ratio)), image.width + 1)};
  const bool is_valid = size.height <= image.height && size.width <= image.width &&
                        size.aspect_ratio() >= narrowest && size.aspect_ratio() <= widest;
  return is_valid ? std::optional(size) : std::nullopt;
}

Size draw_size(const RandomCropArguments& arguments, Rng& rng, Size image) {
  const Size largest = largest_allowed(arguments, image);
  if (static_cast<float>(largest.area()) <
      static_cast<float>(image.area()) * arguments.random_area.front()) {
    return largest;
  }
  for (int left = arguments.num_attempts; left > 0; --left) {
    if (const std::optional<Size> size = attempt(arguments, rng, image)) {
      return *size;
    }
  }
  const float shrink = std::sqrt(static_cast<float>(image.area()) * arguments.random_area.back() /
                                 static_cast<float>(largest.area()));
  return {clamp_side(static_cast<float>(largest.height) * shrink, largest.height),
          clamp_side(static_cast<float>(largest.width) * shrink, largest.width)};
}

void check_range(std::string_view name, const std::vector<float>& range) {
  require((range.size() == 1 || range.size() == 2) && range.front() <= range.back() &&
              std::isfinite(range.back()),
          "'", name, "' must be one finite number, or two as (lowest, highest), but is ", range);
}

}  // namespace

void RandomCropArguments::validate() const {
  check_range("random_area", random_area);
  check_range("random_aspect_ratio", random_aspect_ratio);
  require(random_area.front() >= 0 && random_area.front() <= 1 && random_area.back() > 0,
          "'random_area' is a share of the image's area, so it must include values above 0 and up "
          "to 1, and none below 0, but is ",
          random_area);
  require(random_aspect_ratio.front() > 0, "'random_aspect_ratio' must be positive, but is ",
          random_aspect_ratio);
  require(num_attempts >= 0 && num_attempts <= kMaxAttempts, "'num_attempts' must be from 0 to ",
          kMaxAttempts, ", but is ", num_attempts);
}

Box RandomCropArguments::random_window(Rng rng, int64_t height, int64_t width) const {
  if (height == 0 || width == 0) {
    return Box::whole({height, width});
  }
  const Size size = draw_size(*this, rng, {height, width});
  const auto top = static_cast<int64_t>(rng.below(height - size.height + 1));
  const auto left = static_cast<int64_t>(rng.below(width - size.width + 1));
  return {{top, left}, {size.height, size.width}};
}

}  // namespace stoker::operators
