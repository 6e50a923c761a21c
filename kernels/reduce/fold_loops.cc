#include <stoker/kernels/reduce/fold_loops.h>

#include <stoker/kernels/convert/convert.h>
#include <stoker/kernels/simd.h>

#include <algorithm>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stoker/kernels/reduce/fold_loops.cc"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int64_t kMaxLanes = 16;
constexpr int64_t kPrefetchBytes = 512;

template <Fold kFold, class In, class Total>
struct Loops {
  using Wide = hn::CappedTag<Total, kMaxLanes>;
  using One = hn::CappedTag<Total, 1>;

  static constexpr auto kLanes = static_cast<int64_t>(hn::MaxLanes(Wide()));
  static constexpr bool kIsCentered = kFold == Fold::Deviations || kFold == Fold::SquaredDeviations;

  static constexpr Total identity() {
    using Limits = std::numeric_limits<Total>;
    if constexpr (kFold == Fold::Min) {
      return Limits::has_infinity ? Limits::infinity() : Limits::max();
    } else if constexpr (kFold == Fold::Max) {
      return Limits::has_infinity ? -Limits::infinity() : Limits::min();
    } else {
      return 0;
    }
  }

  template <class V>
  static HWY_INLINE V combine(V total, V value) {
    if constexpr (kFold != Fold::Min && kFold != Fold::Max) {
      return hn::Add(total, value);
    } else if constexpr (std::integral<Total>) {
      return kFold == Fold::Min ? hn::Min(total, value) : hn::Max(total, value);
    } else {
      // What Min and Max make of NaN depends on the instruction set.
      const auto wins = kFold == Fold::Min ? hn::Lt(value, total) : hn::Gt(value, total);
      return hn::IfThenElse(hn::Or(wins, hn::IsNaN(value)), value, total);
    }
  }

  template <class D>
  static HWY_INLINE hn::Vec<D> load(D d, const In* in) {
    const auto values = hn::LoadU(hn::Rebind<In, D>(), in);
    if constexpr (std::same_as<In, Total>) {
      return values;
    } else if constexpr (sizeof(In) == 4) {
      return hn::PromoteTo(d, values);
    } else {
      return hn::PromoteTo(d, hn::PromoteTo(hn::Rebind<int32_t, D>(), values));
    }
  }

  template <class D>
  static HWY_INLINE hn::Vec<D> step(D d, hn::Vec<D> total, const In* in, hn::Vec<D> center) {
    if constexpr (kIsCentered) {
      const auto deviation = hn::Sub(load(d, in), center);
      return kFold == Fold::Deviations ? hn::Add(total, deviation)
                                       : hn::MulAdd(deviation, deviation, total);
    } else {
      return combine(total, load(d, in));
    }
  }

  template <class D>
  static HWY_INLINE hn::Vec<D> centers_at(D d, const double* centers, int64_t index) {
    if constexpr (kIsCentered) {
      return hn::LoadU(d, centers + index);
    } else {
      return hn::Zero(d);
    }
  }

  static void runs(const std::byte* bytes, int64_t rows, int64_t stride, int64_t width,
                   const double* centers, std::byte* total_bytes) {
    const Wide d;
    const One one;
    auto* totals = reinterpret_cast<Total*>(total_bytes);
    for (int64_t row = 0; row < rows; ++row) {
      const In* in = reinterpret_cast<const In*>(bytes) + row * stride;
      const auto one_center = centers_at(one, centers, row);
      const auto center = hn::Set(d, hn::GetLane(one_center));
      // Four chains hide the latency of one.
      auto first = hn::Set(d, identity());
      auto second = first;
      auto third = first;
      auto fourth = first;
      int64_t i = 0;
      if (width * int64_t{sizeof(In)} >= 64 * kPrefetchBytes) {
        // Memory delivers four distant streams faster than one.
        constexpr int64_t kLine = 64 / sizeof(In);
        constexpr int64_t kAhead = kPrefetchBytes / sizeof(In);
        const int64_t quarter = (width - kAhead) / (4 * kLine) * kLine;
        for (const In* line = in; line < in + quarter; line += kLine) {
          for (int64_t stream = 0; stream < 4; ++stream) {
            hwy::Prefetch(line + stream * quarter + kAhead);
          }
          for (const In* at = line; at < line + kLine; at += kLanes) {
            first = step(d, first, at, center);
            second = step(d, second, at + quarter, center);
            third = step(d, third, at + 2 * quarter, center);
            fourth = step(d, fourth, at + 3 * quarter, center);
          }
        }
        i = 4 * quarter;
      }
      for (; i + 4 * kLanes <= width; i += 4 * kLanes) {
        first = step(d, first, in + i, center);
        second = step(d, second, in + i + kLanes, center);
        third = step(d, third, in + i + 2 * kLanes, center);
        fourth = step(d, fourth, in + i + 3 * kLanes, center);
      }
      for (; i + kLanes <= width; i += kLanes) {
        first = step(d, first, in + i, center);
      }
      auto total = hn::LoadU(one, totals + row);
      for (; i < width; ++i) {
        total = step(one, total, in + i, one_center);
      }
      Total lanes[kLanes];
      hn::StoreU(combine(combine(first, second), combine(third, fourth)), d, lanes);
      for (const Total& lane : lanes) {
        total = combine(total, hn::LoadU(one, &lane));
      }
      hn::StoreU(total, one, totals + row);
    }
  }

  // Takes strips of `kVectors` from `column` on, while they fit, and returns the next column.
  template <int kVectors, class D>
  static HWY_INLINE int64_t strips(D d, const In* in, int64_t rows, int64_t stride, int64_t column,
                                   int64_t width, const double* centers, Total* totals) {
    constexpr auto kStep = static_cast<int64_t>(hn::MaxLanes(D()));
    for (; column + kVectors * kStep <= width; column += kVectors * kStep) {
      hn::Vec<D> total[kVectors];
      hn::Vec<D> center[kVectors];
      for (int v = 0; v < kVectors; ++v) {
        total[v] = hn::LoadU(d, totals + column + v * kStep);
        center[v] = centers_at(d, centers, column + v * kStep);
      }
      for (int64_t row = 0; row < rows; ++row) {
#pragma GCC unroll 4
        for (int v = 0; v < kVectors; ++v) {
          total[v] = step(d, total[v], in + row * stride + column + v * kStep, center[v]);
        }
      }
      for (int v = 0; v < kVectors; ++v) {
        hn::StoreU(total[v], d, totals + column + v * kStep);
      }
    }
    return column;
  }

  static void columns(const std::byte* bytes, int64_t rows, int64_t stride, int64_t width,
                      const double* centers, std::byte* total_bytes) {
    auto* totals = reinterpret_cast<Total*>(total_bytes);
    // Few enough rows that they stay in cache, and that the prefetcher can follow them.
    const int64_t band = width <= 128 ? 16 : 6;
    for (int64_t row = 0; row < rows; row += band) {
      const In* in = reinterpret_cast<const In*>(bytes) + row * stride;
      const int64_t count = std::min(band, rows - row);
      int64_t column = strips<4>(Wide(), in, count, stride, 0, width, centers, totals);
      column = strips<1>(Wide(), in, count, stride, column, width, centers, totals);
      strips<1>(One(), in, count, stride, column, width, centers, totals);
    }
  }

  static void clear(std::byte* totals, int64_t count) {
    std::fill_n(reinterpret_cast<Total*>(totals), count, identity());
  }

  static void merge(const std::byte* partial_bytes, const int32_t* groups, int64_t count,
                    std::byte* total_bytes) {
    const One one;
    const auto* partials = reinterpret_cast<const Total*>(partial_bytes);
    for (int64_t i = 0; i < count; ++i) {
      Total* total = reinterpret_cast<Total*>(total_bytes) + (groups != nullptr ? groups[i] : i);
      hn::StoreU(combine(hn::LoadU(one, total), hn::LoadU(one, partials + i)), one, total);
    }
  }
};

template <Fold kFold, class In, class Total = In>
FoldLoops loops() {
  using Chosen = Loops<kFold, In, Total>;
  return {dtype_of<In>,    dtype_of<Total>, Chosen::runs,
          Chosen::columns, Chosen::clear,   Chosen::merge};
}

template <Fold kFold>
FoldLoops sum_loops(DType dtype) {
  if (dtype == DType::UInt8) {
    return loops<kFold, uint8_t, double>();
  }
  return fits_float(dtype) ? loops<kFold, float, double>() : loops<kFold, double>();
}

template <Fold kFold>
FoldLoops extreme_loops(DType dtype) {
  switch (dtype) {
    case DType::UInt8:
      return loops<kFold, uint8_t>();
    case DType::Int32:
      return loops<kFold, int32_t>();
    case DType::UInt32:
    case DType::Int64:
      return loops<kFold, int64_t>();
    case DType::UInt64:
      return loops<kFold, uint64_t>();
    case DType::Float64:
      return loops<kFold, double>();
    default:
      return loops<kFold, float>();
  }
}

FoldLoops fold_loops(Fold fold, DType dtype) {
  switch (fold) {
    case Fold::Sum:
      return sum_loops<Fold::Sum>(dtype);
    case Fold::WrappingSum: {
      if (dtype == DType::Int32) {
        return loops<Fold::WrappingSum, int32_t, int64_t>();
      }
      FoldLoops chosen = loops<Fold::WrappingSum, uint64_t>();
      if (!is_unsigned_integer(dtype)) {
        chosen.in_dtype = chosen.total_dtype = DType::Int64;  // The bits add up alike.
      }
      return chosen;
    }
    case Fold::Deviations:
      return loops<Fold::Deviations, double>();
    case Fold::SquaredDeviations:
      return sum_loops<Fold::SquaredDeviations>(dtype);
    case Fold::Min:
      return extreme_loops<Fold::Min>(dtype);
    case Fold::Max:
      return extreme_loops<Fold::Max>(dtype);
  }
  throw InternalError("there is no fold number ", static_cast<int>(fold));
}

}  // namespace
}  // namespace stoker::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker::kernels {

HWY_EXPORT(fold_loops);

FoldLoops fold_loops(Fold fold, DType dtype) {
  return HWY_DYNAMIC_DISPATCH(fold_loops)(fold, dtype);
}

}  // namespace stoker::kernels
#endif
