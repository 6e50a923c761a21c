#include <stoker/core/rounding.h>
#include <stoker/kernels/convert/convert.h>
#include <stoker/kernels/normalize/apply.h>
#include <stoker/kernels/normalize/gpu_apply.h>

#include <stoker/kernels/gpu/launch.cuh>
#include <stoker/kernels/reduce/window.cuh>

namespace stoker::kernels {
namespace {

constexpr int kElements = ApplyRun::kPacketElements;
constexpr int kPacketsInFlight = 4;

/// One group's statistics in float32. The factor is NaN if they need float64.
struct alignas(16) Coefficients {
  float mean = 0;
  float factor = 0;
  float offset = 0;
  /// So that all of the 16 bytes that one load reads are written.
  float padding = 0;

  __device__ bool are_usable() const { return !isnan(factor); }
  __device__ float apply(float value) const { return fmaf(value - mean, factor, offset); }
};

struct Statistics {
  const double* means;
  const double* factors;
  /// Null if float32 does not hold the dtypes.
  Coefficients* coefficients;
  double shift;
  DType in_dtype;
  DType out_dtype;
};

__global__ void narrow_statistics(Statistics statistics, int64_t count) {
  const int64_t group = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (group >= count) {
    return;
  }
  const double mean = statistics.means[group];
  const double factor = statistics.factors[group];
  const auto narrow_mean = static_cast<float>(mean);
  // What float32 drops of the mean matters when the deviation is small beside it.
  const double offset = statistics.shift - (mean - narrow_mean) * factor;
  statistics.coefficients[group] = {
      narrow_mean, suits_float(mean, factor, statistics.shift) ? static_cast<float>(factor) : NAN,
      static_cast<float>(offset)};
}

/// An element's place among the segments of a run.
struct Position {
  __device__ Position(const ApplyRun& run, uint32_t element) : segment(element) {
    uint32_t within = run.segment_size.split(segment);
    left = run.segment_size.divisor() - within;
    column = run.columns.split(within);
  }

  __device__ int64_t first_group(const ApplyRun& run) const {
    return run.first_group + first_group_of(segment, run.columns.divisor(), run.outer_axes);
  }

  uint32_t segment;
  /// The elements from this one to the end of its segment.
  uint32_t left;
  uint32_t column;
};

/// The coefficients of a thread's packet, which often serve its next packets too.
class PacketCoefficients {
 public:
  /// Returns whether all of them are usable.
  __device__ bool move_to(uint32_t element, const ApplyRun& run, const Coefficients* all) {
    if (element + kElements <= valid_until_) {
      return true;
    }
    Position position(run, element);
    const uint32_t segment_end = element + position.left;
    const bool is_in_one_segment = position.left >= kElements;
    const Coefficients* columns = all + position.first_group(run);
    bool are_usable = true;
#pragma unroll
    for (Coefficients& item : items) {
      if (position.left-- == 0) {
        ++position.segment;
        position.left = run.segment_size.divisor() - 1;
        columns = all + position.first_group(run);
      }
      const float4 loaded = __ldg(reinterpret_cast<const float4*>(columns + position.column));
      item = {loaded.x, loaded.y, loaded.z};
      position.column = position.column + 1 == run.columns.divisor() ? 0 : position.column + 1;
    }
#pragma unroll
    for (const Coefficients& item : items) {
      are_usable &= item.are_usable();
    }
    valid_until_ = are_usable && is_in_one_segment && run.keeps_columns ? segment_end : 0;
    return are_usable;
  }

  Coefficients items[kElements];

 private:
  uint32_t valid_until_ = 0;
};

/// For the ends of a run, and for float64. It gives the same bits as a packet would.
__device__ void normalize_element(uint32_t element, const ApplyRun& run,
                                  const Statistics& statistics) {
  const Position position(run, element);
  const int64_t group = position.first_group(run) + position.column;
  double value = switch_dtype(statistics.in_dtype, [&]<class In>() {
    return load_element<double>(reinterpret_cast<const In*>(run.in) + element, dtype_of<In>);
  });
  if (statistics.coefficients != nullptr && statistics.coefficients[group].are_usable()) {
    value = statistics.coefficients[group].apply(static_cast<float>(value));
  } else {
    value = (value - statistics.means[group]) * statistics.factors[group] + statistics.shift;
  }
  switch_dtype(statistics.out_dtype, [&]<class Out>() {
    reinterpret_cast<Out*>(run.out)[element] = convert_element<Out>(value);
  });
}

/// Calls `visit` with the type of `dtype`, which float32 must hold.
template <class Visit>
__device__ __forceinline__ void switch_narrow_dtype(DType dtype, const Visit& visit) {
  if (dtype == DType::Float32) {
    visit.template operator()<float>();
    return;
  }
  switch_dtype(dtype, [&]<class T>() {
    if constexpr (sizeof(T) <= 2) {
      visit.template operator()<T>();
    }
  });
}

template <class Bits>
__device__ void widen(Window<Bits, kElements>& window, DType dtype, float (&values)[kElements]) {
  const auto words = window.words();
  switch_narrow_dtype(sizeof(Bits) == 4 ? DType::Float32 : dtype, [&]<class In>() {
    if constexpr (sizeof(In) == sizeof(Bits)) {
#pragma unroll
      for (int index = 0; index < kElements; ++index) {
        const Bits bits = window.element(words, index);
        if constexpr (std::same_as<In, bool>) {
          values[index] = bits != 0 ? 1 : 0;
        } else {
          values[index] = convert_element<float>(from_bits<In>(bits));
        }
      }
    }
  });
}

/// Takes packets `stride` elements apart. Returns a bit for each that it had to leave undone.
template <class Bits>
__device__ uint32_t normalize_packets(uint32_t first, uint32_t stride, const ApplyRun& run,
                                      const Statistics& statistics, PacketCoefficients& with) {
  using Source = Window<Bits, kElements>;
  const Bounds tensor{run.in, run.in + size_t{run.size} * sizeof(Bits)};
  Source windows[kPacketsInFlight];
  bool is_done[kPacketsInFlight];
#pragma unroll
  for (int packet = 0; packet < kPacketsInFlight; ++packet) {
    // An element before the first has wrapped around, and so is past the last.
    const std::byte* address = run.in + size_t{first + packet * stride} * sizeof(Bits);
    is_done[packet] = Source::fits(address, tensor);
    if (is_done[packet]) {
      windows[packet].load(address);
    }
  }

  float values[kPacketsInFlight][kElements] = {};
  uint32_t undone = 0;
#pragma unroll
  for (int packet = 0; packet < kPacketsInFlight; ++packet) {
    is_done[packet] =
        is_done[packet] && with.move_to(first + packet * stride, run, statistics.coefficients);
    undone |= is_done[packet] ? 0 : 1U << packet;
    widen(windows[packet], statistics.in_dtype, values[packet]);
#pragma unroll
    for (int index = 0; index < kElements; ++index) {
      values[packet][index] = with.items[index].apply(values[packet][index]);
    }
  }

  switch_narrow_dtype(statistics.out_dtype, [&]<class Out>() {
#pragma unroll
    for (int packet = 0; packet < kPacketsInFlight; ++packet) {
      Packet<Out, kElements> results;
#pragma unroll
      for (int index = 0; index < kElements; ++index) {
        results.items[index] = convert_element<Out>(values[packet][index]);
      }
      if (is_done[packet]) {
        *reinterpret_cast<Packet<Out, kElements>*>(run.out + size_t{first + packet * stride} *
                                                                 sizeof(Out)) = results;
      }
    }
  });
  return undone;
}

/// `Bits` has the size of an input element.
template <class Bits>
__global__ __launch_bounds__(ApplyRun::kThreads) void normalize_narrow(
    const ApplyRun* runs, TileMap tiles, const Statistics statistics) {
  const Tile tile = find_tile(tiles);
  const ApplyRun run = runs[tile.task];
  const uint32_t teams = ApplyRun::kThreads / run.team_threads;
  const uint32_t team = threadIdx.x / run.team_threads;
  if (team >= teams) {
    return;
  }
  const uint32_t stride = run.team_threads * kElements;
  const uint32_t first = (tile.index * teams + team) * ApplyRun::kThreadPackets * stride +
                         threadIdx.x % run.team_threads * kElements - run.lead;
  PacketCoefficients with;
  uint32_t undone = 0;
#pragma unroll 1
  for (int packet = 0; packet < ApplyRun::kThreadPackets; packet += kPacketsInFlight) {
    undone |= normalize_packets<Bits>(first + packet * stride, stride, run, statistics, with)
              << packet;
  }
  for (; undone != 0; undone &= undone - 1) {
    const uint32_t start = first + (__ffs(static_cast<int>(undone)) - 1) * stride;
    if (start >= run.size && start + kElements > start) {
      continue;
    }
#pragma unroll 1
    for (uint32_t element = start; element != start + kElements; ++element) {
      if (element < run.size) {
        normalize_element(element, run, statistics);
      }
    }
  }
}

__global__ void normalize_wide(const ApplyRun* runs, TileMap tiles, const Statistics statistics) {
  const Tile tile = find_tile(tiles);
  const ApplyRun run = runs[tile.task];
  const uint32_t end = min((tile.index + 1) * run.tile_size(), run.size);
#pragma unroll 1
  for (uint32_t element = tile.index * run.tile_size() + threadIdx.x; element < end;
       element += ApplyRun::kThreads) {
    normalize_element(element, run, statistics);
  }
}

}  // namespace

void GpuApply::run(std::span<const double> means, std::span<const double> factors,
                   double shift) const {
  const Scratchpad::Scope scope(gpu_.scratchpad());
  Statistics statistics{means.data(), factors.data(), nullptr, shift, in_dtype_, out_dtype_};
  auto* kernel = normalize_wide;
  if (fits_float(in_dtype_) && fits_float(out_dtype_)) {
    const int64_t count = std::ssize(means);
    statistics.coefficients = gpu_.scratchpad().allocate<Coefficients>(count).data();
    launch(gpu_, narrow_statistics, {divide_up(count, ApplyRun::kThreads), ApplyRun::kThreads},
           statistics, count);
    kernel = size_of(in_dtype_) == 1   ? normalize_narrow<uint8_t>
             : size_of(in_dtype_) == 2 ? normalize_narrow<uint16_t>
                                       : normalize_narrow<uint32_t>;
  }
  launch(gpu_, kernel, {tiles_->tiles, ApplyRun::kThreads}, runs_, *tiles_, statistics);
}

}  // namespace stoker::kernels
