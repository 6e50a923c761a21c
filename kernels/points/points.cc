#include <stoker/core/rounding.h>
#include <stoker/kernels/convert/convert.h>
#include <stoker/kernels/points/points.h>
#include <stoker/kernels/simd.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stoker/kernels/points/points.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int64_t kTilePoints = 256;
constexpr hn::CappedTag<float, 16> kFloats;
constexpr int64_t kLanes = hn::MaxLanes(kFloats);

/// A tile of points, with an array for each coordinate.
using Planes = float[PointMap::kMaxCoordinates][kTilePoints];

/// Also zeroes the points up to the next whole vector.
void split(const float* in, int coordinates, int64_t count, Planes& planes) {
  int64_t point = 0;
  for (; (coordinates == 2 || coordinates == 3) && point + kLanes <= count; point += kLanes) {
    auto x = hn::Zero(kFloats);
    auto y = x;
    auto z = x;
    if (coordinates == 2) {
      hn::LoadInterleaved2(kFloats, in + 2 * point, x, y);
    } else {
      hn::LoadInterleaved3(kFloats, in + 3 * point, x, y, z);
    }
    hn::Store(x, kFloats, planes[0] + point);
    hn::Store(y, kFloats, planes[1] + point);
    hn::Store(z, kFloats, planes[2] + point);
  }
  for (int axis = 0; axis < coordinates; ++axis) {
    if (count % kLanes != 0) {
      hn::Store(hn::Zero(kFloats), kFloats, planes[axis] + count / kLanes * kLanes);
    }
    for (int64_t rest = point; rest < count; ++rest) {
      planes[axis][rest] = in[rest * coordinates + axis];
    }
  }
}

void join(const Planes& planes, int coordinates, int64_t count, float* out) {
  int64_t point = 0;
  for (; coordinates <= 3 && point + kLanes <= count; point += kLanes) {
    const auto plane = [&](int axis) HWY_ATTR { return hn::Load(kFloats, planes[axis] + point); };
    if (coordinates == 1) {
      hn::StoreU(plane(0), kFloats, out + point);
    } else if (coordinates == 2) {
      hn::StoreInterleaved2(plane(0), plane(1), kFloats, out + 2 * point);
    } else {
      hn::StoreInterleaved3(plane(0), plane(1), plane(2), kFloats, out + 3 * point);
    }
  }
  for (int axis = 0; axis < coordinates; ++axis) {
    for (int64_t rest = point; rest < count; ++rest) {
      out[rest * coordinates + axis] = planes[axis][rest];
    }
  }
}

void multiply(const PointMap& map, const Planes& in, int columns, int rows, int64_t count,
              Planes& out) {
  for (int row = 0; row < rows; ++row) {
    for (int64_t point = 0; point < count; point += kLanes) {
      auto sum = hn::Zero(kFloats);
      for (int column = 0; column < columns; ++column) {
        if (const float factor = map.factors[row][column]; factor != 0) {
          sum = hn::Add(sum,
                        hn::Mul(hn::Set(kFloats, factor), hn::Load(kFloats, in[column] + point)));
        }
      }
      hn::Store(hn::Add(sum, hn::Set(kFloats, map.offsets[row])), kFloats, out[row] + point);
    }
  }
}

void transform_points(const TransformPointsTask& task, int64_t begin, int64_t end) {
  const int columns = task.in_coordinates();
  const int rows = task.out_coordinates();
  HWY_ALIGN float converted[PointMap::kMaxCoordinates * kTilePoints];
  HWY_ALIGN Planes before;
  HWY_ALIGN Planes after;
  for (int64_t first = begin; first < end; first += kTilePoints) {
    const int64_t count = std::min(end - first, kTilePoints);
    const std::byte* in = task.in.data + first * columns * size_of(task.in.dtype);
    std::byte* out = task.out.data + first * rows * size_of(task.out.dtype);
    if (task.in.dtype == DType::Float32) {
      split(reinterpret_cast<const float*>(in), columns, count, before);
    } else {
      kernels::to_float(in, task.in.dtype, converted, count * columns);
      split(converted, columns, count, before);
    }
    multiply(task.map, before, columns, rows, count, after);
    if (task.out.dtype == DType::Float32) {
      join(after, rows, count, reinterpret_cast<float*>(out));
    } else {
      join(after, rows, count, converted);
      kernels::from_float(converted, out, task.out.dtype, count * rows);
    }
  }
}

}  // namespace
}  // namespace stoker::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker::kernels {

HWY_EXPORT(transform_points);

void run(CpuContext& cpu, const TransformPointsTask& task) {
  constexpr int64_t kPointsPerPart = 1 << 18;
  const int64_t points = task.points();
  cpu.parallel_for(divide_up(points, kPointsPerPart), [&](CpuContext& /*cpu*/, int64_t part) {
    const int64_t begin = part * kPointsPerPart;
    HWY_DYNAMIC_DISPATCH(transform_points)(task, begin, std::min(begin + kPointsPerPart, points));
  });
}

}  // namespace stoker::kernels
#endif
