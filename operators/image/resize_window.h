#pragma once

#include <stoker/core/enum_names.h>
#include <stoker/core/shape.h>

#include <array>
#include <optional>

namespace stoker::operators {

/// What a requested size means for the aspect ratio.
enum class ResizeMode { Default, Stretch, NotLarger, NotSmaller };

std::span<const EnumName> enum_names(ResizeMode);

/// How a size that is not whole becomes an extent.
enum class SizeRounding { Round, Truncate, Ceil };

std::span<const EnumName> enum_names(SizeRounding);

/// One value for each resized axis, outermost first. The rest are unused.
using PerAxis = std::array<float, kMaxRank>;

/// The output's extents, and the range of the input that each spans. A range may run backwards.
struct ResizeWindow {
  static constexpr int64_t kMaxExtent = int64_t{1} << 24;
  /// How far outside the image, in pixels, the user may place a range. Filters grow with it.
  static constexpr int64_t kMaxOverhang = int64_t{1} << 20;

  Shape extents;
  PerAxis start{};
  PerAxis end{};
};

/// Throws if `position`, which the argument `name` decided, is too far outside an axis of `extent`.
void check_overhang(std::string_view name, float position, int64_t extent);

/// What the user asked of one sample. Every value is finite.
struct ResizeRequest {
  /// Zero where it is not given, and negative to flip.
  PerAxis size{};
  /// Zero or less for no limit.
  PerAxis max_size{};
  PerAxis roi_start{};
  PerAxis roi_end{};
  ResizeMode mode = ResizeMode::Default;
  bool subpixel_scale = true;
  SizeRounding rounding = SizeRounding::Round;
  /// Whether the scale is that of the size before `rounding`, as it always is with `Round`.
  bool keeps_fractions = false;
  /// The point that stays in place when a region is adjusted, from 0 at its start to 1 at its end.
  /// By default its centre.
  std::optional<PerAxis> alignment;
};

/// The output's extent on `axis` if it is the same for every input, or else `kUnknownExtent`.
int64_t fixed_extent(const ResizeRequest& request, int axis);

/// The window for an input whose resized axes have `in_extents`. An empty axis stays empty unless
/// its extent is fixed. Throws if an extent would pass `ResizeWindow::kMaxExtent`.
ResizeWindow resolve(const ResizeRequest& request, const Shape& in_extents);

}  // namespace stoker::operators
