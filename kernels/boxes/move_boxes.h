#pragma once

#include <stoker/kernels/context.h>

namespace stoker::kernels {

/// Takes a coordinate `x` to `scale * x + offset`. A negative scale mirrors.
struct AxisMove {
  float scale = 1;
  float offset = 0;
};

/// Moves `count` boxes. Each is a left and a top, and then either a right and a bottom or a width
/// and a height.
struct MoveBoxesTask {
  const float* in;
  float* out;
  int64_t count;
  bool has_ends;
  AxisMove x;
  AxisMove y;

  constexpr void move(int64_t box) const {
    move_axis(4 * box, x);
    move_axis(4 * box + 1, y);
  }

 private:
  constexpr void move_axis(int64_t at, AxisMove axis) const {
    const float start = in[at];
    const float other = in[at + 2];
    const bool mirrors = axis.scale < 0;
    const float end = has_ends ? other : start + other;
    out[at] = axis.scale * (mirrors ? end : start) + axis.offset;
    out[at + 2] = has_ends ? axis.scale * (mirrors ? start : end) + axis.offset
                           : other * (mirrors ? -axis.scale : axis.scale);
  }
};

inline void run(CpuContext& /*cpu*/, const MoveBoxesTask& task) {
  for (int64_t box = 0; box < task.count; ++box) {
    task.move(box);
  }
}

void run(GpuContext& gpu, std::span<const MoveBoxesTask> tasks);

}  // namespace stoker::kernels
