#pragma once

#include <stoker/core/enum_names.h>
#include <stoker/core/shape.h>

namespace stoker::kernels {

/// What lies beyond the ends of `a b c`. The names and meanings are NumPy's.
enum class PadMode : uint8_t {
  Constant,   ///< v v | a b c | v v
  Reflect,    ///< c b | a b c | b a
  Symmetric,  ///< b a | a b c | c b
  Edge,       ///< a a | a b c | c c
  Wrap,       ///< b c | a b c | a b
};

std::span<const EnumName> enum_names(PadMode);

/// How to pad one tensor, with a width for each side of every axis.
struct Padding {
  Shape before;
  Shape after;
  PadMode mode = PadMode::Constant;
  /// For `PadMode::Constant`: the bytes of one element come first.
  alignas(8) std::array<std::byte, 8> fill{};

  /// The shape that `shape` grows to, in which unknown extents stay unknown. Throws
  /// `ArgumentError` for a negative width, too large a result, or an empty axis to be repeated.
  Shape padded(const Shape& shape) const;
};

/// A stretch of a padded axis over which the index into the input moves evenly.
struct PadRun {
  int64_t length = 0;
  /// The first index into the input, or -1 for the fill value.
  int64_t source = -1;
  /// 1, 0 or -1.
  int64_t step = 0;
};

/// One axis of a padding.
struct PadAxis {
  int64_t before = 0;
  int64_t extent = 1;
  int64_t after = 0;

  int64_t padded() const { return before + extent + after; }
  bool is_padded() const { return before + after > 0; }

  /// The distance after which the output repeats, or zero if it does not.
  int64_t period(PadMode mode) const;

  /// The run that starts at `position` of the output and stops at `end` or sooner. None crosses an
  /// end of the input's own place in the output.
  PadRun run_at(PadMode mode, int64_t position, int64_t end) const;
};

/// A padding over the fewest axes, of which there is at least one.
struct MergedPadAxes {
  MergedPadAxes(const Shape& shape, const Padding& padding);

  /// If the last axis is not padded and no longer than `longest`, removes it and returns its
  /// extent. Otherwise returns 1.
  int64_t take_item(int64_t longest);

  int rank = 0;
  std::array<PadAxis, Shape::kCapacity> axes;
};

}  // namespace stoker::kernels
