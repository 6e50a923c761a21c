#include <stoker/kernels/pad/padding.h>

#include <stoker/core/error.h>

#include <utility>

namespace stoker::kernels {
namespace {

// No tensor is longer, and sums of such widths cannot overflow.
constexpr int64_t kMaxWidth = int64_t{1} << 56;

/// The run that starts `index` from the input's first element and outside it, however long.
PadRun border_run(PadMode mode, int64_t index, int64_t extent, int64_t period) {
  if (mode == PadMode::Constant) {
    return {kMaxWidth};
  }
  if (period == 0) {
    return {kMaxWidth, index < 0 ? 0 : extent - 1, 0};
  }
  int64_t phase = index < 0 ? index + period : index;
  if (phase < 0 || phase >= period) {
    phase = (phase % period + period) % period;
  }
  if (phase < extent) {
    return {extent - phase, phase, 1};
  }
  return {period - phase, period - phase - (mode == PadMode::Symmetric ? 1 : 0), -1};
}

}  // namespace

std::span<const EnumName> enum_names(PadMode) {
  static constexpr EnumName kNames[] = {{PadMode::Constant, "constant"},
                                        {PadMode::Reflect, "reflect"},
                                        {PadMode::Symmetric, "symmetric"},
                                        {PadMode::Edge, "edge"},
                                        {PadMode::Wrap, "wrap"}};
  return kNames;
}

Shape Padding::padded(const Shape& shape) const {
  Shape result = shape;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    for (const int64_t width : {before[axis], after[axis]}) {
      require(width >= 0 && width <= kMaxWidth, "cannot pad axis ", axis, " by ", width,
              "; a width must be from 0 to 2^56");
      require(width == 0 || shape[axis] != 0 || mode == PadMode::Constant, "cannot pad axis ", axis,
              " of the shape ", shape, " by ", width, " in the mode \"", mode,
              "\": it is empty; use the mode \"constant\"");
      result[axis] += shape[axis] == kUnknownExtent ? 0 : width;
    }
  }
  if (result.is_known()) {
    result.volume();  // Throws if it is too large.
  }
  return result;
}

int64_t PadAxis::period(PadMode mode) const {
  if (extent <= 1 || mode == PadMode::Constant || mode == PadMode::Edge) {
    return 0;
  }
  return mode == PadMode::Wrap ? extent : 2 * (mode == PadMode::Reflect ? extent - 1 : extent);
}

PadRun PadAxis::run_at(PadMode mode, int64_t position, int64_t end) const {
  const int64_t index = position - before;
  PadRun run = index >= 0 && index < extent ? PadRun{extent - index, index, 1}
                                            : border_run(mode, index, extent, period(mode));
  run.length = std::min(run.length, (index < 0 ? std::min(end, before) : end) - position);
  return run;
}

MergedPadAxes::MergedPadAxes(const Shape& shape, const Padding& padding) {
  for (int index = 0; index < shape.rank(); ++index) {
    const PadAxis axis{padding.before[index], shape[index], padding.after[index]};
    if (!axis.is_padded() && rank > 0 && !axes[rank - 1].is_padded()) {
      axes[rank - 1].extent *= axis.extent;
    } else if (axis.is_padded() || axis.extent != 1) {
      axes[rank++] = axis;
    }
  }
  rank = std::max(rank, 1);
}

int64_t MergedPadAxes::take_item(int64_t longest) {
  PadAxis& last = axes[rank - 1];
  if (last.is_padded() || last.extent > longest) {
    return 1;
  }
  rank = std::max(rank - 1, 1);
  return std::exchange(last.extent, 1);
}

}  // namespace stoker::kernels
