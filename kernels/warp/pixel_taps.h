#pragma once

#include <stoker/kernels/warp/warp.h>

// The definition of a warp, one pixel at a time. The GPU runs it as it is.

namespace stoker::kernels {

/// A task's input as plain data.
struct WarpSource {
  WarpSource() = default;

  explicit WarpSource(const WarpTask& task)
      : data(task.in.data),
        extents{task.in.shape[0], task.in.shape[1], task.in.shape[2]},
        strides{task.in.strides[0], task.in.strides[1], task.in.strides[2]},
        fill(task.fill_as_float()),
        has_fill(task.has_fill) {}

  const std::byte* data = nullptr;
  int64_t extents[3] = {};
  int64_t strides[3] = {};
  float fill = 0;
  bool has_fill = false;
};

constexpr float mix(float first, float second, float weight) {
  return first + (second - first) * weight;
}

/// The input pixels that one output pixel reads.
class PixelTaps {
 public:
  constexpr PixelTaps(const WarpMap& map, const WarpSource& source, int64_t z, int64_t y, int64_t x)
      : z_(axis_at(map.position(0, z, y, x), map.blends(0), source, 0)),
        y_(axis_at(map.position(1, z, y, x), map.blends(1), source, 1)),
        x_(axis_at(map.position(2, z, y, x), map.blends(2), source, 2)),
        data_(source.data),
        fill_(source.fill),
        is_linear_(map.is_linear),
        is_volume_(map.is_volume) {}

  /// Whether all of them are the fill value. The rest must not be called then.
  constexpr bool is_outside() const { return z_.is_fill() || y_.is_fill() || x_.is_fill(); }

  /// The only pixel of a map that is not linear.
  constexpr const std::byte* nearest() const {
    return data_ + z_.first.offset + y_.first.offset + x_.first.offset;
  }

  /// `load` reads one channel as a float, given the address of its pixel.
  template <class Load>
  constexpr float value(const Load& load) const {
    if (!is_linear_) {
      return load(nearest());
    }
    const auto row = [&](const Tap& z, const Tap& y) {
      const auto at = [&](const Tap& x) {
        return z.is_fill || y.is_fill || x.is_fill ? fill_
                                                   : load(data_ + z.offset + y.offset + x.offset);
      };
      return mix(at(x_.first), at(x_.second), x_.weight);
    };
    const auto plane = [&](const Tap& z) {
      return mix(row(z, y_.first), row(z, y_.second), y_.weight);
    };
    const float front = plane(z_.first);
    return is_volume_ ? mix(front, plane(z_.second), z_.weight) : front;
  }

 private:
  struct Tap {
    int64_t offset;
    bool is_fill;
  };

  struct Axis {
    Tap first;
    Tap second;
    float weight;

    constexpr bool is_fill() const { return first.is_fill && second.is_fill; }
  };

  static constexpr Tap tap_at(int64_t index, const WarpSource& source, int axis) {
    const int64_t last = source.extents[axis] - 1;
    const bool is_inside = index >= 0 && index <= last;
    const int64_t edge = index < 0 ? 0 : last;
    return {(is_inside ? index : edge) * source.strides[axis], source.has_fill && !is_inside};
  }

  static constexpr Axis axis_at(int64_t position, bool blends, const WarpSource& source, int axis) {
    const int64_t first = whole_part(position);
    return {tap_at(first, source, axis), tap_at(first + (blends ? 1 : 0), source, axis),
            fraction_part(position)};
  }

  Axis z_;
  Axis y_;
  Axis x_;
  const std::byte* data_;
  float fill_;
  bool is_linear_;
  bool is_volume_;
};

}  // namespace stoker::kernels
