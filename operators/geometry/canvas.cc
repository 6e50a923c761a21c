#include <stoker/operators/geometry/canvas.h>

#include <cmath>
#include <numbers>

namespace stoker::operators {
namespace {

/// `degrees`, moved as rounding its radians to float32 would. That is what decides in DALI which
/// axis lies nearest at odd multiples of 45 degrees.
double with_float_radians(float degrees) {
  constexpr double kRadiansPerDegree = std::numbers::pi / 180;
  // Beyond a few turns the rounding would be more than a tie-break.
  return std::abs(degrees) < 3600
             ? degrees * static_cast<float>(kRadiansPerDegree) / kRadiansPerDegree
             : degrees;
}

Shape whole_extents(std::span<const float> size, int rank, bool rounds_down) {
  constexpr int64_t kMaxExtent = int64_t{1} << 24;
  require(size.size() == 1 || std::ssize(size) == rank, "'size' must be one value or ",
          rank == 2 ? "(height, width)" : "(depth, height, width)", ", without channels, but is ",
          size);
  Shape extents = Shape::filled(rank, 0);
  for (int axis = 0; axis < rank; ++axis) {
    const float extent = size[size.size() == 1 ? 0 : axis];
    require(extent >= 0 && extent <= kMaxExtent, "'size' must be from 0 to ", kMaxExtent,
            ", but is ", size);
    const int64_t whole = std::llround(rounds_down ? std::floor(extent) : extent);
    extents[axis] = extent == 0 ? 0 : std::max<int64_t>(whole, 1);
  }
  return extents;
}

}  // namespace

Shape canvas_of_size(const CanvasSize& size, int rank) {
  return whole_extents(size.constant(), rank, /*rounds_down=*/false);
}

Shape canvas_of_size(const CanvasSize& size, int rank, Sample& sample) {
  return whole_extents(size(sample), rank, /*rounds_down=*/!size.is_constant());
}

std::array<double, 3> center_of(const Shape& extents) {
  std::array<double, 3> center{};
  for (int axis = 0; axis < extents.rank(); ++axis) {
    center[axis] = static_cast<double>(extents[extents.rank() - 1 - axis]) / 2;
  }
  return center;
}

void RotatedCanvas::include(float degrees, std::span<const float> axis) {
  // A corner may stick out by this much of a pixel, or rounding errors would add a row.
  constexpr double kOverhang = 0.01;
  const int rank = in_extents_.rank();
  const auto rotation_by = [&](double angle) {
    return rank == 2 ? Affine::rotation(angle) : Affine::rotation(angle, axis);
  };
  const Affine exact = rotation_by(degrees);
  const Affine rounded = rotation_by(with_float_radians(degrees));
  const auto extent = [&](int coordinate) { return in_extents_[rank - 1 - coordinate]; };
  for (int row = 0; row < rank; ++row) {
    const auto nearness = [&](int column) {
      const double factor = std::abs(rounded.at(row, column));
      return rank == 2 ? factor : static_cast<float>(factor);  // DALI has volumes' in float32.
    };
    double span = 0;
    int nearest = row;
    for (int column = 0; column < rank; ++column) {
      span += std::abs(exact.at(row, column)) * static_cast<double>(extent(column));
      nearest = nearness(column) > nearness(nearest) ? column : nearest;
    }
    largest_[row] = std::max(largest_[row], convert<int64_t>(std::ceil(span - kOverhang)));
    votes_for_odd_[row] += extent(nearest) % 2 == 1 ? 1 : -1;
  }
}

Shape RotatedCanvas::extents() const {
  Shape extents = in_extents_;
  if (std::ranges::count(extents, 0) > 0) {
    return extents;
  }
  for (int row = 0; row < extents.rank(); ++row) {
    const bool is_odd = largest_[row] % 2 == 1;
    extents[extents.rank() - 1 - row] =
        largest_[row] + (is_odd == (votes_for_odd_[row] > 0) ? 0 : 1);
  }
  return extents;
}

}  // namespace stoker::operators
